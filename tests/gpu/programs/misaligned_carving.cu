// Carves ints and doubles out of dynamic shared memory. Flawed, the doubles follow an odd count.
// Report: misaligned access in weigh
#include "../program.h"

__global__ void weigh(double *out, int count) {
    extern __shared__ __align__(8) int counts[];
    volatile double *weights = (double *)(counts + (FLAWED ? count : (count + 1) / 2 * 2));
    int t = threadIdx.x;
    counts[t] = t;
    __syncthreads();
    out[t] = weights[t] = 1.5 * counts[count - 1 - t]; // reported
}

int main() {
    DeviceArray<double> out(33);
    weigh<<<1, 33, 512>>>(out, 33);
    expect_each(out, [](int i) { return 1.5 * (32 - i); });
    return 0;
}
