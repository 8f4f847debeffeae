// Subtracts from each value the one before it. Flawed, the first thread reads before the array.
// Report: access out of bounds in subtract_previous
#include "../program.h"

__global__ void subtract_previous(const int *in, int *out) {
    int i = grid_thread();
    int previous = 0;
    if (FLAWED || i > 0)
        previous = in[i - 1]; // reported
    out[i] = in[i] - previous;
}

int main() {
    DeviceArray<int> in(counting(512)), out(512);
    subtract_previous<<<4, 128>>>(in, out);
    expect_each(out, [](int i) { return i > 0; });
    return 0;
}
