// Sums the first lanes of a warp. Flawed, it adds what it got from lanes outside the mask.
// Report: wrong shuffle mask in sum_first_lanes
#include "../program.h"

__global__ void sum_first_lanes(const int *in, int *total, int count) {
    int t = threadIdx.x;
    unsigned inside = __ballot_sync(ALL_LANES, t < count);
    if (t >= count)
        return;
    int sum = in[t];
    for (int offset = 16; offset > 0; offset /= 2) {
        int other = __shfl_down_sync(inside, sum, offset); // reported
        if (FLAWED || t + offset < count)
            sum += other;
    }
    if (t == 0)
        *total = sum; // reported
}

int main() {
    DeviceArray<int> in(counting(20)), total(1);
    sum_first_lanes<<<1, 32>>>(in, total, 20);
    EXPECT(total.download()[0] == sum_from(0, 20));
    return 0;
}
