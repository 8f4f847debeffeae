// Broadcasts in each half of a warp. Flawed, both halves name the lower one in their mask.
// Report: wrong shuffle mask in broadcast_halves
#include "../program.h"

__global__ void broadcast_halves(int *values) {
    unsigned mask = FLAWED || threadIdx.x < 16 ? 0x0000ffff : 0xffff0000;
    values[threadIdx.x] = __shfl_sync(mask, values[threadIdx.x], 0, 16); // reported
}

int main() {
    DeviceArray<int> values(counting(32));
    broadcast_halves<<<1, 32>>>(values);
    expect_each(values, [](int i) { return i / 16 * 16; });
    return 0;
}
