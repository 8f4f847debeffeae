// Counts odd values in shared memory. Flawed, with a plain addition.
// Report: shared-memory race in count_odd
#include "../program.h"

__global__ void count_odd(const int *values, int *result) {
    __shared__ int count;
    if (threadIdx.x == 0)
        count = 0;
    __syncthreads();
    if (values[threadIdx.x] % 2) {
        if (FLAWED)
            count++; // reported
        else
            atomicAdd(&count, 1);
    }
    __syncthreads();
    if (threadIdx.x == 0)
        *result = count;
}

int main() {
    DeviceArray<int> values(counting(96)), result(1);
    count_odd<<<1, 96>>>(values, result);
    EXPECT(result.download()[0] == 48);
    return 0;
}
