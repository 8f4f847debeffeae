// Doubles a buffer into another. Flawed, the input is freed first, and its size allocated again.
// Report: use after free in double_values
#include "../program.h"

__global__ void double_values(const int *in, int *out) {
    int value = in[grid_thread()]; // reported
    out[grid_thread()] = 2 * value;
}

int main() {
    int *in;
    CHECK(cudaMalloc(&in, 256 * sizeof(int)));
    CHECK(cudaMemcpy(in, counting(256).data(), 256 * sizeof(int), cudaMemcpyHostToDevice));
    if (FLAWED)
        CHECK(cudaFree(in));
    DeviceArray<int> out(256);
    double_values<<<2, 128>>>(in, out);
    expect_each(out, [](int i) { return 2 * i; });
    return 0;
}
