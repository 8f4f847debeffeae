// Fills the start of a thread's own array and picks from it. Flawed, from beyond that start.
// Report: read of unwritten memory in pick_square
#include "../program.h"

__global__ void pick_square(int *out, int filled) {
    int squares[32];
    for (int i = 0; i < filled; i++)
        squares[i] = i * i;
    out[threadIdx.x] = 1 + squares[threadIdx.x % (filled + FLAWED)]; // reported
}

int main() {
    DeviceArray<int> out(32);
    pick_square<<<1, 32>>>(out, 10);
    expect_each(out, [](int i) { return 1 + i % 10 * (i % 10); });
    return 0;
}
