// Counts by atomics of block scope. Flawed, all blocks share one counter.
// Report: race between blocks in count_threads
#include "../program.h"

__global__ void count_threads(int *counts) {
    atomicAdd_block(&counts[FLAWED ? 0 : blockIdx.x], 1); // reported
}

int main() {
    DeviceArray<int> counts(zeros(4));
    count_threads<<<4, 96>>>(counts);
    expect_each(counts, [](int) { return 96; });
    return 0;
}
