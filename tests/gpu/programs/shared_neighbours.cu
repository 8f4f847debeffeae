// Keeps two shared arrays. Flawed, an index runs off one, where a GPU would keep the other.
// Report: access out of bounds in pair_with_next
#include "../program.h"

__global__ void pair_with_next(const int *in, int *out) {
    __shared__ int keys[64];
    __shared__ int values[64];
    int t = threadIdx.x;
    keys[t] = in[t];
    values[t] = 2 * in[t];
    __syncthreads();
    int next_key = keys[FLAWED ? t + 1 : (t + 1) % 64]; // reported
    out[t] = next_key + values[63 - t];
}

int main() {
    DeviceArray<int> in(counting(64)), out(64);
    pair_with_next<<<1, 64>>>(in, out);
    expect_each(out, [](int i) { return (i + 1) % 64 + 2 * (63 - i); });
    return 0;
}
