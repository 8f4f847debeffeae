// A three-point stencil over a tile. Flawed, the tile has room for only one of its two edges.
// Report: access out of bounds in smooth
#include "../program.h"

constexpr int BLOCK = 64;

__global__ void smooth(const int *padded, int *out) {
    __shared__ int tile[BLOCK + (FLAWED ? 1 : 2)];
    for (int i = threadIdx.x; i < BLOCK + 2; i += blockDim.x)
        tile[i] = padded[blockIdx.x * BLOCK + i]; // reported
    __syncthreads();
    if (threadIdx.x % 2 == 0)
        out[grid_thread() / 2] = tile[threadIdx.x] + tile[threadIdx.x + 1] + tile[threadIdx.x + 2];
}

int main() {
    DeviceArray<int> padded(counting(4 * BLOCK + 2)), out(2 * BLOCK);
    smooth<<<4, BLOCK>>>(padded, out);
    expect_each(out, [](int i) { return 6 * i + 3; });
    return 0;
}
