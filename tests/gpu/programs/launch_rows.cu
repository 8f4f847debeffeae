// Gives each row a block along the grid's second axis. Flawed, there are more than 65535.
// Report: illegal launch in number_rows
#include "../program.h"

__global__ void number_rows(int *out) {
    out[blockIdx.y] = blockIdx.y;
}

int main() {
    constexpr int ROWS = FLAWED ? 65536 : 65535;
    DeviceArray<int> out(ROWS);
    number_rows<<<dim3(1, ROWS), 1>>>(out);
    expect_each(out, [](int i) { return i; });
    return 0;
}
