// Takes two sums through one scratch array. Flawed, the second may overwrite the first too soon.
// Report: shared-memory race in moments
#include "../program.h"

__device__ int sum_block(int value, int *scratch) {
    value = __reduce_add_sync(ALL_LANES, value);
    if (threadIdx.x % 32 == 0)
        scratch[threadIdx.x / 32] = value; // reported
    __syncthreads();
    int sum = scratch[0] + scratch[1] + scratch[2] + scratch[3]; // reported
    if (!FLAWED)
        __syncthreads();
    return sum;
}

__global__ void moments(const int *in, int *out) {
    __shared__ int scratch[4];
    int value = in[threadIdx.x];
    int sum = sum_block(value, scratch);
    out[threadIdx.x] = sum + sum_block(value * value, scratch);
}

int main() {
    DeviceArray<int> in(counting(128)), out(128);
    moments<<<1, 128>>>(in, out);
    expect_each(out, [](int) { return sum_from(0, 128) + 127 * 128 * 255 / 6; });
    return 0;
}
