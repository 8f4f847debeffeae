// Copies to shared memory by cp.async. Flawed, a barrier stands in for the wait.
// Report: shared-memory race in reverse_async
#include <cuda_pipeline.h>

#include "../program.h"

__global__ void reverse_async(const int *in, int *out) {
    __shared__ int staged[64];
    __pipeline_memcpy_async(&staged[threadIdx.x], &in[threadIdx.x], sizeof(int)); // reported
    __pipeline_commit();
    if (!FLAWED)
        __pipeline_wait_prior(0);
    __syncthreads();
    out[threadIdx.x] = staged[63 - threadIdx.x]; // reported
}

int main() {
    DeviceArray<int> in(counting(64)), out(64);
    reverse_async<<<1, 64>>>(in, out);
    expect_each(out, [](int i) { return 63 - i; });
    return 0;
}
