// Uses 64 KB of dynamic shared memory. Flawed, without asking for more than the usual 48.
// Report: illegal launch in reverse_large
#include "../program.h"

constexpr int COUNT = 16384, BYTES = COUNT * sizeof(int);

__global__ void reverse_large(int *values) {
    extern __shared__ int staged[];
    for (int i = threadIdx.x; i < COUNT; i += blockDim.x)
        staged[i] = values[i];
    __syncthreads();
    for (int i = threadIdx.x; i < COUNT; i += blockDim.x)
        values[i] = staged[COUNT - 1 - i];
}

int main() {
    DeviceArray<int> values(counting(COUNT));
    if (!FLAWED)
        CHECK(cudaFuncSetAttribute(reverse_large, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   BYTES));
    reverse_large<<<1, 256, BYTES>>>(values);
    expect_each(values, [](int i) { return COUNT - 1 - i; });
    return 0;
}
