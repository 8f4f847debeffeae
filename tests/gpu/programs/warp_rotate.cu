// Rotates values among a warp's lanes. Flawed, it trusts the lanes to run in step.
// Report: shared-memory race in rotate
#include "../program.h"

__global__ void rotate(int *values) {
    __shared__ int slots[32];
    slots[threadIdx.x] = values[threadIdx.x]; // reported
    if (!FLAWED)
        __syncwarp();
    values[threadIdx.x] = slots[(threadIdx.x + 1) % 32]; // reported
}

int main() {
    DeviceArray<int> values(counting(32));
    rotate<<<1, 32>>>(values);
    expect_each(values, [](int i) { return (i + 1) % 32; });
    return 0;
}
