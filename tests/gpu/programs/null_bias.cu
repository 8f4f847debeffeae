// Adds a bias that may be absent. Flawed, it is read without a look at the pointer.
// Report: access out of bounds in add_bias
#include "../program.h"

__global__ void add_bias(float *values, const float *bias) {
    float shift = 0;
    if (FLAWED || bias)
        shift = bias[threadIdx.x]; // reported
    values[grid_thread()] += shift;
}

int main() {
    DeviceArray<float> values(counting<float>(128));
    add_bias<<<2, 64>>>(values, nullptr);
    expect_each(values, [](int i) { return i; });
    return 0;
}
