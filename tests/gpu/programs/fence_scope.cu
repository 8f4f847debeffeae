// The first block waits for the second. Flawed, the writer's fence covers only its own block.
// Report: race between blocks in pass_back
#include "../program.h"

__global__ void pass_back(int *message, int *ready, int *out) {
    if (blockIdx.x == 1) {
        *message = 42; // reported
        if (FLAWED)
            __threadfence_block();
        else
            __threadfence();
        atomicExch(ready, 1);
    } else {
        while (atomicAdd(ready, 0) == 0) {
        }
        __threadfence();
        *out = *message; // reported
    }
}

int main() {
    DeviceArray<int> message(zeros(1)), ready(zeros(1)), out(1);
    pass_back<<<2, 1>>>(message, ready, out);
    EXPECT(out.download()[0] == 42);
    return 0;
}
