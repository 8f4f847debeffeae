// Counts blocks by an atomic. Flawed, the first block clears the count in the same launch.
// Report: race between blocks in count_blocks
#include "../program.h"

__global__ void count_blocks(int *count) {
    if (threadIdx.x != 0)
        return;
    if (FLAWED && blockIdx.x == 0)
        *count = 0;      // reported
    atomicAdd(count, 1); // reported
}

int main() {
    DeviceArray<int> count(zeros(1));
    count_blocks<<<16, 32>>>(count);
    EXPECT(count.download()[0] == 16);
    return 0;
}
