// Looks values up in a table of the thread's own. Flawed, the index is not wrapped.
// Report: access out of bounds in look_up
#include "../program.h"

__global__ void look_up(const int *keys, int *out) {
    int multiples[16];
    for (int i = 0; i < 16; i++)
        multiples[i] = i * threadIdx.x;
    int key = keys[threadIdx.x];
    out[threadIdx.x] = multiples[FLAWED ? key : key % 16]; // reported
}

int main() {
    DeviceArray<int> keys(counting(17)), out(17);
    look_up<<<1, 17>>>(keys, out);
    expect_each(out, [](int i) { return i % 16 * i; });
    return 0;
}
