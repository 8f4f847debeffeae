// Each block extends the sum of the one before. Flawed, its flag is stored without release.
// Report: race between blocks in chain_sums
#include <cuda/atomic>

#include "../program.h"

using Flag = cuda::atomic_ref<int, cuda::thread_scope_device>;

__global__ void chain_sums(int *sums, int *ready) {
    int block = blockIdx.x, before = 0;
    if (block > 0) {
        while (!Flag(ready[block - 1]).load(cuda::memory_order_acquire)) {
        }
        before = sums[block - 1]; // reported
    }
    sums[block] = before + block; // reported
    Flag(ready[block]).store(1, FLAWED ? cuda::memory_order_relaxed : cuda::memory_order_release);
}

int main() {
    DeviceArray<int> sums(20), ready(zeros(20));
    chain_sums<<<20, 1>>>(sums, ready);
    expect_each(sums, [](int i) { return sum_from(0, i + 1); });
    return 0;
}
