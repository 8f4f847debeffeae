// Shifts an array in place with one block. Flawed, the writes do not wait for the reads.
// Report: race within a block in shift_left
#include "../program.h"

__global__ void shift_left(int *values) {
    int next = values[(threadIdx.x + 1) % blockDim.x]; // reported
    if (!FLAWED)
        __syncthreads();
    values[threadIdx.x] = next; // reported
}

int main() {
    DeviceArray<int> values(counting(128));
    shift_left<<<1, 128>>>(values);
    expect_each(values, [](int i) { return (i + 1) % 128; });
    return 0;
}
