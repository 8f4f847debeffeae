// Stages values in dynamic shared memory. Flawed, the launch gives a count where bytes are meant.
// Report: access out of bounds in spread_first
#include "../program.h"

__global__ void spread_first(int *values) {
    extern __shared__ int staged[];
    staged[threadIdx.x] = values[grid_thread()]; // reported
    __syncthreads();
    values[grid_thread()] = staged[threadIdx.x % 8];
}

int main() {
    DeviceArray<int> values(counting(256));
    spread_first<<<2, 128, FLAWED ? 128 : 128 * sizeof(int)>>>(values);
    expect_each(values, [](int i) { return i / 128 * 128 + i % 8; });
    return 0;
}
