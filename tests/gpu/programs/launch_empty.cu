// Rounds a count to blocks. Flawed, it rounds down, to none.
// Report: illegal launch in number
#include "../program.h"

__global__ void number(int *out, int count) {
    if (grid_thread() < count)
        out[grid_thread()] = grid_thread();
}

int main() {
    DeviceArray<int> out(100);
    number<<<FLAWED ? 100 / 256 : (100 + 255) / 256, 256>>>(out, 100);
    expect_each(out, [](int i) { return i; });
    return 0;
}
