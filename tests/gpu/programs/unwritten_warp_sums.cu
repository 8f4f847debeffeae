// Sums a block by warps. Flawed, the first warp adds a slot for warps that the block lacks.
// Report: read of unwritten memory in sum_block
#include "../program.h"

__device__ int sum_warp(int value) {
    for (int offset = 16; offset > 0; offset /= 2)
        value += __shfl_xor_sync(ALL_LANES, value, offset);
    return value;
}

__global__ void sum_block(const int *in, int *sums) {
    __shared__ int warp_sums[32];
    int sum = sum_warp(in[grid_thread()]);
    if (threadIdx.x % 32 == 0)
        warp_sums[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x < 32) {
        sum = warp_sums[threadIdx.x]; // reported
        sum = sum_warp(FLAWED || threadIdx.x < blockDim.x / 32 ? sum : 0);
        if (threadIdx.x == 0)
            sums[blockIdx.x] = sum; // reported
    }
}

int main() {
    DeviceArray<int> in(counting(512)), sums(4);
    sum_block<<<4, 128>>>(in, sums);
    expect_each(sums, [](int i) { return sum_from(128 * i, 128); });
    return 0;
}
