// Arrives at a cuda::barrier and waits later. Flawed, it reads between the two.
// Report: shared-memory race in reverse_split
#include <cuda/barrier>

#include "../program.h"

__global__ void reverse_split(int *values) {
    __shared__ int staged[64];
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    if (threadIdx.x == 0)
        init(&barrier, blockDim.x);
    __syncthreads();
    staged[threadIdx.x] = values[threadIdx.x]; // reported
    auto token = barrier.arrive();
    if (!FLAWED)
        barrier.wait(cuda::std::move(token));
    values[threadIdx.x] = staged[63 - threadIdx.x]; // reported
    if (FLAWED)
        barrier.wait(cuda::std::move(token));
}

int main() {
    DeviceArray<int> values(counting(64));
    reverse_split<<<1, 64>>>(values);
    expect_each(values, [](int i) { return 63 - i; });
    return 0;
}
