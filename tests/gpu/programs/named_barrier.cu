// One warp produces and another consumes, by a named barrier. Flawed, it arrives before it writes.
// Report: shared-memory race in hand_over
#include "../program.h"

__device__ void arrive() {
    asm volatile("bar.arrive 1, 64;" ::: "memory");
}

__global__ void hand_over(int *out) {
    __shared__ int mailbox[32];
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    if (warp == 0) {
        if (FLAWED)
            arrive();
        mailbox[lane] = 5 * lane; // reported
        if (!FLAWED)
            arrive();
    } else if (warp == 1) {
        asm volatile("bar.sync 1, 64;" ::: "memory");
        out[lane] = mailbox[lane]; // reported
    }
}

int main() {
    DeviceArray<int> out(32);
    hand_over<<<1, 96>>>(out);
    expect_each(out, [](int i) { return 5 * i; });
    return 0;
}
