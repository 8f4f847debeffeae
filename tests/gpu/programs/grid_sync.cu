// Blocks read each other's results in a cooperative launch. Flawed, only the block waits.
// Report: race between blocks in reverse_grid
#include <cooperative_groups.h>

#include "../program.h"

__global__ void reverse_grid(int *scratch, int *out) {
    cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    scratch[grid_thread()] = grid_thread(); // reported
    if (FLAWED)
        __syncthreads();
    else
        grid.sync();
    out[grid_thread()] = scratch[grid.size() - 1 - grid_thread()]; // reported
}

int main() {
    DeviceArray<int> scratch(zeros(256)), out(256);
    void *arguments[] = {&scratch.data, &out.data};
    CHECK(cudaLaunchCooperativeKernel(reverse_grid, 4, 64, arguments));
    expect_each(out, [](int i) { return 255 - i; });
    return 0;
}
