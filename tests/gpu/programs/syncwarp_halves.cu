// Each half of a warp waits for itself. Flawed, a lane's partner is in the other half.
// Report: shared-memory race in swap_partners
#include "../program.h"

__global__ void swap_partners(int *values, int distance) {
    __shared__ int slots[32];
    slots[threadIdx.x] = values[threadIdx.x]; // reported
    __syncwarp(threadIdx.x < 16 ? 0x0000ffff : 0xffff0000);
    values[threadIdx.x] = slots[threadIdx.x ^ distance]; // reported
}

int main() {
    DeviceArray<int> values(counting(32));
    swap_partners<<<1, 32>>>(values, FLAWED ? 16 : 8);
    expect_each(values, [](int i) { return i ^ 8; });
    return 0;
}
