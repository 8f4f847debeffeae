// A warp's lanes exchange values through global memory. Flawed, without __syncwarp.
// Report: race within a block in swap_neighbours
#include "../program.h"

__global__ void swap_neighbours(int *scratch, int *out) {
    int i = grid_thread();
    scratch[i] = 7 * i; // reported
    if (!FLAWED)
        __syncwarp();
    out[i] = scratch[i ^ 1]; // reported
}

int main() {
    DeviceArray<int> scratch(zeros(128)), out(128);
    swap_neighbours<<<4, 32>>>(scratch, out);
    expect_each(out, [](int i) { return 7 * (i ^ 1); });
    return 0;
}
