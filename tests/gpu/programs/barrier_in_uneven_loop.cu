// Walks over a vector with a barrier at each step. Flawed, some threads take a step fewer.
// Report: divergent barrier in sum_in_steps
#include "../program.h"

__global__ void sum_in_steps(const int *in, int *out, int count) {
    __shared__ int sums[64];
    int t = threadIdx.x, sum = 0;
    for (int start = 0; start + (FLAWED ? t : 0) < count; start += blockDim.x) {
        sum += start + t < count ? in[start + t] : 0;
        __syncthreads(); // reported
    }
    sums[t] = sum;
    __syncthreads(); // reported
    out[t] = sums[63 - t];
}

int main() {
    DeviceArray<int> in(std::vector<int>(100, 1)), out(64);
    sum_in_steps<<<1, 64>>>(in, out, 100);
    expect_each(out, [](int i) { return 63 - i < 36 ? 2 : 1; });
    return 0;
}
