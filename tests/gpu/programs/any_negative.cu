// Threads that find a negative value raise one flag. Flawed, each stores its own number there.
// Report: shared-memory race in find_negative
#include "../program.h"

__global__ void find_negative(const int *values, int *result) {
    __shared__ int found;
    if (threadIdx.x == 0)
        found = 0;
    __syncthreads();
    if (values[threadIdx.x] < 0)
        found = FLAWED ? threadIdx.x : 1; // reported
    __syncthreads();
    if (threadIdx.x == 0)
        *result = found;
}

int main() {
    DeviceArray<int> values(tabulate(128, [](int i) { return i % 5 - 1; })), result(1);
    find_negative<<<1, 128>>>(values, result);
    EXPECT(result.download()[0] == 1);
    return 0;
}
