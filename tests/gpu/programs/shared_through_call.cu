// Hands a shared array to a function as a plain pointer. Flawed, with too large a count.
// Report: access out of bounds in sum_scratch
#include "../program.h"

__device__ __noinline__ void fill(int *target, int count) {
    for (int i = threadIdx.x; i < count; i += blockDim.x)
        target[i] = i; // reported
}

__global__ void sum_scratch(int *table, int *out) {
    __shared__ int scratch[40];
    fill(table, 64);
    fill(scratch, FLAWED ? 41 : 40);
    __syncthreads();
    out[threadIdx.x] = scratch[threadIdx.x % 40] + table[63 - threadIdx.x];
}

int main() {
    DeviceArray<int> table(64), out(64);
    sum_scratch<<<1, 64>>>(table, out);
    expect_each(out, [](int i) { return i % 40 + 63 - i; });
    return 0;
}
