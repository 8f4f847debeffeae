// A prefix sum in one shared array. Flawed, a step's writes do not wait for its reads.
// Report: shared-memory race in scan
#include "../program.h"

__global__ void scan(int *values) {
    __shared__ int sums[128];
    int t = threadIdx.x;
    sums[t] = values[t];
    for (int offset = 1; offset < blockDim.x; offset *= 2) {
        __syncthreads();
        int before = t >= offset ? sums[t - offset] : 0; // reported
        if (!FLAWED)
            __syncthreads();
        sums[t] += before; // reported
    }
    values[t] = sums[t];
}

int main() {
    DeviceArray<int> values(counting(128));
    scan<<<1, 128>>>(values);
    expect_each(values, [](int i) { return sum_from(0, i + 1); });
    return 0;
}
