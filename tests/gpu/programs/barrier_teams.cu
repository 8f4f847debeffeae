// Two teams of 64 threads have a named barrier each. Flawed, they read each other's values.
// Report: shared-memory race in swap_in_teams
#include "../program.h"

__global__ void swap_in_teams(int *values, int distance) {
    __shared__ int slots[128];
    slots[threadIdx.x] = values[threadIdx.x]; // reported
    asm volatile("bar.sync %0, 64;" ::"r"(1 + threadIdx.x / 64) : "memory");
    values[threadIdx.x] = slots[threadIdx.x ^ distance]; // reported
}

int main() {
    DeviceArray<int> values(counting(128));
    swap_in_teams<<<1, 128>>>(values, FLAWED ? 64 : 32);
    expect_each(values, [](int i) { return i ^ 32; });
    return 0;
}
