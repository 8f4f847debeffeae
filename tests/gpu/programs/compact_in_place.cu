// A block overwrites what the one before it has read, once that one says so. It says so with no
// fence, as CUB does. Flawed, it says so before the barrier that ends its reads.
// Report: race between blocks in shift_down
#include "../program.h"

constexpr int THREADS = 64, BLOCKS = 3;

__global__ void shift_down(int *values, volatile int *has_read) {
    __shared__ int staged[THREADS];
    staged[threadIdx.x] = values[grid_thread()]; // reported
    if (FLAWED && threadIdx.x == 0)
        has_read[blockIdx.x] = 1;
    __syncthreads();
    if (!FLAWED && threadIdx.x == 0)
        has_read[blockIdx.x] = 1;
    if (blockIdx.x == 0)
        return;
    while (!has_read[blockIdx.x - 1]) {
    }
    values[grid_thread() - THREADS] = staged[threadIdx.x]; // reported
}

int main() {
    DeviceArray<int> values(counting(THREADS * BLOCKS)), has_read(zeros(BLOCKS));
    shift_down<<<BLOCKS, THREADS>>>(values, has_read);
    expect_each(values, [](int i) { return i < 2 * THREADS ? i + THREADS : i; });
    return 0;
}
