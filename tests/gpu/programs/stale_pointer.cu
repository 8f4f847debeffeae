// Grows a buffer that a table on the device points to. Flawed, the table is not brought up to date.
// Report: use after free in fill_first_buffer
#include "../program.h"

__global__ void fill_first_buffer(int *const *buffers) {
    int *buffer = buffers[0];
    buffer[threadIdx.x] = threadIdx.x; // reported
}

int main() {
    int *small;
    CHECK(cudaMalloc(&small, 64 * sizeof(int)));
    DeviceArray<int *> buffers(std::vector<int *>{small});
    DeviceArray<int> large(zeros(128));
    CHECK(cudaFree(small));
    if (!FLAWED)
        CHECK(cudaMemcpy(buffers, &large.data, sizeof(int *), cudaMemcpyHostToDevice));
    fill_first_buffer<<<1, 64>>>(buffers);
    expect_each(large, [](int i) { return i < 64 ? i : 0; });
    return 0;
}
