// Counts in shared bins. Flawed, a block clears only as many bins as it has threads.
// Report: read of unwritten memory in count_digits
#include "../program.h"

constexpr int BINS = 100;

__global__ void count_digits(const int *values, int *counts) {
    __shared__ int bins[BINS];
    for (int i = threadIdx.x; i < (FLAWED ? blockDim.x : BINS); i += blockDim.x)
        bins[i] = 0;
    __syncthreads();
    atomicAdd(&bins[values[threadIdx.x] % 10], 1);
    __syncthreads();
    for (int i = threadIdx.x; i < BINS; i += blockDim.x)
        counts[i] = 2 * bins[i]; // reported
}

int main() {
    DeviceArray<int> values(counting(60)), counts(BINS);
    count_digits<<<1, 60>>>(values, counts);
    expect_each(counts, [](int i) { return i < 10 ? 12 : 0; });
    return 0;
}
