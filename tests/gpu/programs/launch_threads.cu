// Gives each element of a square a thread of one block. Flawed, that makes more than 1024.
// Report: illegal launch in number_square
#include "../program.h"

__global__ void number_square(int *out) {
    int i = threadIdx.y * blockDim.x + threadIdx.x;
    out[i] = i;
}

int main() {
    constexpr int SIDE = FLAWED ? 33 : 32;
    DeviceArray<int> out(SIDE * SIDE);
    number_square<<<1, dim3(SIDE, SIDE)>>>(out);
    expect_each(out, [](int i) { return i; });
    return 0;
}
