// Each block adds to one total. Flawed, with a plain addition.
// Report: race between blocks in add_to_total
#include "../program.h"

__global__ void add_to_total(const int *in, int *total) {
    int sum = __reduce_add_sync(ALL_LANES, in[grid_thread()]);
    if (threadIdx.x != 0)
        return;
    if (FLAWED)
        *total += sum; // reported
    else
        atomicAdd(total, sum);
}

int main() {
    DeviceArray<int> in(counting(32 * 200)), total(zeros(1));
    add_to_total<<<200, 32>>>(in, total);
    EXPECT(total.download()[0] == sum_from(0, 32 * 200));
    return 0;
}
