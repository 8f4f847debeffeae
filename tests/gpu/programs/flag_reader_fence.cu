// One block waits for another's volatile flag. Flawed, the reader has no fence after it.
// Report: race between blocks in pass_message
#include "../program.h"

__global__ void pass_message(int *message, volatile int *ready, int *out) {
    if (blockIdx.x == 0) {
        *message = 42; // reported
        __threadfence();
        *ready = 1;
    } else {
        while (!*ready) {
        }
        if (!FLAWED)
            __threadfence();
        *out = *message; // reported
    }
}

int main() {
    DeviceArray<int> message(zeros(1)), ready(zeros(1)), out(1);
    pass_message<<<2, 1>>>(message, ready, out);
    EXPECT(out.download()[0] == 42);
    return 0;
}
