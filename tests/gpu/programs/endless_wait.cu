// Blocks wait until all have arrived. Flawed, they wait for one more than there are.
// Report: endless kernel in meet
#include "../program.h"

__global__ void meet(int *arrived, int *seen) {
    atomicAdd(arrived, 1);
    while (*static_cast<volatile int *>(arrived) < gridDim.x + FLAWED) { // reported
    }
    seen[blockIdx.x] = atomicAdd(arrived, 0);
}

int main() {
    DeviceArray<int> arrived(zeros(1)), seen(4);
    meet<<<4, 1>>>(arrived, seen);
    expect_each(seen, [](int) { return 4; });
    return 0;
}
