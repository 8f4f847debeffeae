// The lanes of a warp take turns under a shared spin lock. Flawed, it is unlocked too early.
// Report: shared-memory race in add_under_lock
#include "../program.h"

__device__ void unlock(int *lock) {
    __threadfence_block();
    atomicExch(lock, 0);
}

__global__ void add_under_lock(int *out) {
    __shared__ int lock, total;
    if (threadIdx.x == 0)
        lock = total = 0;
    __syncthreads();
    while (atomicCAS(&lock, 0, 1) != 0) {
    }
    __threadfence_block();
    if (FLAWED)
        unlock(&lock);
    total += threadIdx.x; // reported
    if (!FLAWED)
        unlock(&lock);
    __syncthreads();
    out[threadIdx.x] = total;
}

int main() {
    DeviceArray<int> out(32);
    add_under_lock<<<1, 32>>>(out);
    expect_each(out, [](int) { return sum_from(0, 32); });
    return 0;
}
