// A warp publishes values to another. Flawed, the flag is loaded without acquire.
// Report: race within a block in publish
#include <cuda/atomic>

#include "../program.h"

__global__ void publish(int *values, int *flags, int *out) {
    int lane = threadIdx.x % 32;
    cuda::atomic_ref<int, cuda::thread_scope_block> ready(flags[lane]);
    if (threadIdx.x >= 32) {
        values[lane] = 3 * lane; // reported
        ready.store(1, cuda::memory_order_release);
    } else {
        while (!ready.load(FLAWED ? cuda::memory_order_relaxed : cuda::memory_order_acquire)) {
        }
        out[lane] = values[lane]; // reported
    }
}

int main() {
    DeviceArray<int> values(zeros(32)), flags(zeros(32)), out(32);
    publish<<<1, 64>>>(values, flags, out);
    expect_each(out, [](int i) { return 3 * i; });
    return 0;
}
