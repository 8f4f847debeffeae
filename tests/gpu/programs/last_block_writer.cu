// The last block to finish sums what all have left. Flawed, a block signals with no fence before.
// Report: race between blocks in sum_grid
#include "../program.h"

__device__ unsigned finished;

__global__ void sum_grid(const int *in, int *partial, int *total) {
    __shared__ bool is_last;
    int sum = __reduce_add_sync(ALL_LANES, in[grid_thread()]);
    if (threadIdx.x == 0) {
        partial[blockIdx.x] = sum; // reported
        if (!FLAWED)
            __threadfence();
        is_last = atomicInc(&finished, gridDim.x - 1) == gridDim.x - 1;
        if (is_last)
            __threadfence();
    }
    __syncthreads();
    if (is_last) {
        sum = 0;
        for (int i = threadIdx.x; i < gridDim.x; i += blockDim.x)
            sum += partial[i]; // reported
        atomicAdd(total, sum);
    }
}

int main() {
    DeviceArray<int> in(counting(32 * 100)), partial(100), total(zeros(1));
    sum_grid<<<100, 32>>>(in, partial, total);
    EXPECT(total.download()[0] == sum_from(0, 32 * 100));
    return 0;
}
