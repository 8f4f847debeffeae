// A thread prefetches its next value by cp.async. Flawed, it leaves one group too many in flight.
// Report: shared-memory race in sum_prefetched
#include <cuda_pipeline.h>

#include "../program.h"

__global__ void sum_prefetched(const int *in, int *out, int steps) {
    __shared__ int stages[2][32];
    int t = threadIdx.x, sum = 0;
    for (int k = 0; k <= steps; k++) {
        if (k < steps)
            __pipeline_memcpy_async(&stages[k % 2][t], &in[32 * k + t], sizeof(int)); // reported
        __pipeline_commit();
        __pipeline_wait_prior(FLAWED ? 2 : 1);
        if (k > 0)
            sum += stages[(k - 1) % 2][t]; // reported
    }
    out[t] = sum;
}

int main() {
    DeviceArray<int> in(counting(64)), out(32);
    sum_prefetched<<<1, 32>>>(in, out, 2);
    expect_each(out, [](int i) { return 2 * i + 32; });
    return 0;
}
