// One warp tells another by a volatile flag in shared memory. Flawed, with no fences.
// Report: shared-memory race in pass_message
#include "../program.h"

__global__ void pass_message(int *out, int value) {
    __shared__ int message;
    __shared__ volatile int ready;
    if (threadIdx.x == 0)
        ready = 0;
    __syncthreads();
    if (threadIdx.x == 32) {
        message = value; // reported
        if (!FLAWED)
            __threadfence_block();
        ready = 1;
    } else if (threadIdx.x == 0) {
        while (!ready) {
        }
        if (!FLAWED)
            __threadfence_block();
        *out = message; // reported
    }
}

int main() {
    DeviceArray<int> out(1);
    pass_message<<<1, 64>>>(out, 42);
    EXPECT(out.download()[0] == 42);
    return 0;
}
