// Declares its largest block. Flawed, the launch has a larger one.
// Report: illegal launch in number_bounded
#include "../program.h"

__global__ void __launch_bounds__(128) number_bounded(int *out) {
    out[grid_thread()] = grid_thread();
}

int main() {
    constexpr int BLOCK = FLAWED ? 256 : 128;
    DeviceArray<int> out(512);
    number_bounded<<<512 / BLOCK, BLOCK>>>(out);
    expect_each(out, [](int i) { return i; });
    return 0;
}
