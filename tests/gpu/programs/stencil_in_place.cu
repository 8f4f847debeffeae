// Adds to each value the next. Flawed, in place, where a barrier orders only the block's threads.
// Report: race between blocks in add_next
#include "../program.h"

__global__ void add_next(const int *in, int *out) {
    int i = grid_thread();
    int sum = in[i] + in[i + 1]; // reported
    __syncthreads();
    out[i] = sum; // reported
}

int main() {
    DeviceArray<int> in(counting(257)), out(256);
    add_next<<<4, 64>>>(in, FLAWED ? in.data : out.data);
    expect_each(out, [](int i) { return 2 * i + 1; });
    return 0;
}
