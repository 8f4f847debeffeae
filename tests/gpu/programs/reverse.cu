// Reverses each block's values through shared memory. Flawed, it lacks its barrier.
// Report: shared-memory race in reverse
#include "../program.h"

__global__ void reverse(int *values) {
    __shared__ int staged[128];
    staged[threadIdx.x] = values[grid_thread()]; // reported
    if (!FLAWED)
        __syncthreads();
    values[grid_thread()] = staged[127 - threadIdx.x]; // reported
}

int main() {
    DeviceArray<int> values(counting(512));
    reverse<<<4, 128>>>(values);
    expect_each(values, [](int i) { return i / 128 * 128 + 127 - i % 128; });
    return 0;
}
