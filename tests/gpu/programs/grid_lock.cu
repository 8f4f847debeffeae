// Blocks take turns under a spin lock. Flawed, the lock has no fences.
// Report: race between blocks in add_under_lock
#include "../program.h"

__global__ void add_under_lock(int *lock, int *total) {
    if (threadIdx.x != 0)
        return;
    while (atomicCAS(lock, 0, 1) != 0) {
    }
    if (!FLAWED)
        __threadfence();
    *total += blockIdx.x; // reported
    if (!FLAWED)
        __threadfence();
    atomicExch(lock, 0);
}

int main() {
    DeviceArray<int> lock(zeros(1)), total(zeros(1));
    add_under_lock<<<50, 32>>>(lock, total);
    EXPECT(total.download()[0] == sum_from(0, 50));
    return 0;
}
