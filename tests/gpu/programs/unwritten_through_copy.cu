// Copies a buffer on the device and uses the copy. Flawed, half of the original was never written.
// Report: read of unwritten memory in increment
#include "../program.h"

__global__ void increment(int *values) {
    values[threadIdx.x] += 1; // reported
}

int main() {
    DeviceArray<int> original(64), copy(64);
    CHECK(cudaMemset(original, 0, (FLAWED ? 32 : 64) * sizeof(int)));
    CHECK(cudaMemcpy(copy, original, 64 * sizeof(int), cudaMemcpyDeviceToDevice));
    increment<<<1, 64>>>(copy);
    expect_each(copy, [](int) { return 1; });
    return 0;
}
