// Some lanes shuffle while the rest wait at a barrier. Flawed, the mask names them all.
// Report: wrong shuffle mask in broadcast_first
#include "../program.h"

__global__ void broadcast_first(int *values, int count) {
    int t = threadIdx.x;
    unsigned inside = __ballot_sync(ALL_LANES, t < count);
    if (t < count)
        values[t] = __shfl_sync(FLAWED ? ALL_LANES : inside, values[t], 0); // reported
    __syncthreads();
    values[t] += 1;
}

int main() {
    DeviceArray<int> values(counting(32));
    broadcast_first<<<1, 32>>>(values, 20);
    expect_each(values, [](int i) { return i < 20 ? 1 : i + 1; });
    return 0;
}
