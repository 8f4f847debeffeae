// Swaps values between two warps. Flawed, each warp waits only for itself.
// Report: shared-memory race in swap_warps
#include "../program.h"

__global__ void swap_warps(int *values) {
    __shared__ int slots[64];
    slots[threadIdx.x] = 0;
    __syncthreads();
    slots[threadIdx.x] = values[threadIdx.x]; // reported
    if (FLAWED)
        __syncwarp();
    else
        __syncthreads();
    values[threadIdx.x] = slots[threadIdx.x ^ 32]; // reported
}

int main() {
    DeviceArray<int> values(counting(64));
    swap_warps<<<1, 64>>>(values);
    expect_each(values, [](int i) { return i ^ 32; });
    return 0;
}
