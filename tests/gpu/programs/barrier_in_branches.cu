// Odd and even threads do different work. Flawed, each branch has a barrier of its own.
// Report: divergent barrier in exchange
#include "../program.h"

__global__ void exchange(int *out) {
    __shared__ int odd[32], even[32];
    int pair = threadIdx.x / 2;
    if (threadIdx.x % 2) {
        odd[pair] = pair;
        if (FLAWED) {
            __syncthreads(); // reported
            atomicAdd(&out[threadIdx.x], 1);
        }
    } else {
        even[pair] = 2 * pair;
        if (FLAWED) {
            __syncthreads(); // reported
            atomicMax(&out[threadIdx.x], 1);
        }
    }
    __syncthreads();
    out[threadIdx.x] = odd[pair] + even[pair];
}

int main() {
    DeviceArray<int> out(zeros(64));
    exchange<<<1, 64>>>(out);
    expect_each(out, [](int i) { return 3 * (i / 2); });
    return 0;
}
