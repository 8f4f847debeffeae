// Sums by halves in shared memory. Flawed, the steps have no barrier between them.
// Report: shared-memory race in sum_by_halves
#include "../program.h"

__global__ void sum_by_halves(const int *in, int *sums) {
    __shared__ int partial[256];
    int t = threadIdx.x;
    partial[t] = in[grid_thread()];
    __syncthreads();
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        if (t < half)
            partial[t] += partial[t + half]; // reported
        if (!FLAWED)
            __syncthreads();
    }
    if (t == 0)
        sums[blockIdx.x] = partial[0];
}

int main() {
    DeviceArray<int> in(counting(1024)), sums(4);
    sum_by_halves<<<4, 256>>>(in, sums);
    expect_each(sums, [](int i) { return sum_from(256 * i, 256); });
    return 0;
}
