// Traps on a mode that it does not know. Flawed, it is given one.
// Report: trap in apply_mode
#include "../program.h"

__global__ void apply_mode(int *values, int mode) {
    if (mode > 1)
        __trap(); // reported
    values[grid_thread()] *= mode ? -1 : 2;
}

int main() {
    DeviceArray<int> values(counting(128));
    apply_mode<<<2, 64>>>(values, FLAWED ? 2 : 1);
    expect_each(values, [](int i) { return -i; });
    return 0;
}
