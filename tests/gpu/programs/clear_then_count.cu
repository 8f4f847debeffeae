// Clears shared bins and counts into them. Flawed, the atomics do not wait for the clearing.
// Report: shared-memory race in count_residues
#include "../program.h"

__global__ void count_residues(const int *values, int *counts) {
    __shared__ int bins[8];
    if (threadIdx.x < 8)
        bins[threadIdx.x] = 0; // reported
    if (!FLAWED)
        __syncthreads();
    atomicAdd(&bins[values[threadIdx.x] % 8], 1); // reported
    __syncthreads();
    if (threadIdx.x < 8)
        counts[threadIdx.x] = bins[threadIdx.x];
}

int main() {
    DeviceArray<int> values(counting(128)), counts(8);
    count_residues<<<1, 128>>>(values, counts);
    expect_each(counts, [](int) { return 16; });
    return 0;
}
