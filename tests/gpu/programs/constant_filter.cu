// Applies a filter from constant memory. Flawed, it takes one weight too many.
// Report: access out of bounds in filter
#include "../program.h"

__constant__ int weights[5];

__global__ void filter(const int *in, int *out, int taps) {
    int sum = 0;
    for (int k = 0; k < taps; k++)
        sum += weights[k] * in[threadIdx.x + k]; // reported
    out[threadIdx.x] = sum;
}

int main() {
    const int host_weights[5] = {1, 2, 3, 2, 1};
    CHECK(cudaMemcpyToSymbol(weights, host_weights, sizeof host_weights));
    DeviceArray<int> in(counting(80)), out(64);
    filter<<<1, 64>>>(in, out, FLAWED ? 6 : 5);
    expect_each(out, [](int i) { return 9 * (i + 2); });
    return 0;
}
