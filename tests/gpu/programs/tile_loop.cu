// Walks over tiles of a vector. Flawed, the next tile is loaded while the last is still read.
// Report: shared-memory race in sum_tiles
#include "../program.h"

__global__ void sum_tiles(const int *in, int *out, int tiles) {
    __shared__ int tile[64];
    int sum = 0;
    for (int k = 0; k < tiles; k++) {
        tile[threadIdx.x] = in[64 * k + threadIdx.x]; // reported
        __syncthreads();
        sum += tile[63 - threadIdx.x]; // reported
        if (!FLAWED)
            __syncthreads();
    }
    out[threadIdx.x] = sum;
}

int main() {
    DeviceArray<int> in(counting(64 * 9)), out(64);
    sum_tiles<<<1, 64>>>(in, out, 9);
    expect_each(out, [](int i) { return 9 * (63 - i) + 64 * sum_from(0, 9); });
    return 0;
}
