// The last block reads what every thread wrote. Flawed, a block signals before its barrier.
// Report: race between blocks in sum_columns
#include "../program.h"

__global__ void sum_columns(int *rows, int *finished, int *sums) {
    __shared__ bool is_last;
    if (threadIdx.x != 0)
        rows[grid_thread()] = blockIdx.x; // reported
    __threadfence();
    if (!FLAWED)
        __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        is_last = atomicAdd(finished, 1) == gridDim.x - 1;
        __threadfence();
    }
    __syncthreads();
    if (is_last) {
        int sum = 0;
        for (int row = 0; row < gridDim.x; row++)
            sum += rows[row * blockDim.x + threadIdx.x]; // reported
        sums[threadIdx.x] = sum;
    }
}

int main() {
    DeviceArray<int> rows(zeros(10 * 64)), finished(zeros(1)), sums(64);
    sum_columns<<<10, 64>>>(rows, finished, sums);
    expect_each(sums, [](int i) { return i ? sum_from(0, 10) : 0; });
    return 0;
}
