// Adds vectors whose length is no multiple of the block's. Flawed, the guard lets one more by.
// Report: access out of bounds in add
#include "../program.h"

__global__ void add(const float *a, const float *b, float *sum, int count) {
    int i = grid_thread();
    if (FLAWED ? i <= count : i < count)
        sum[i] = a[i % count] + b[i % count]; // reported
}

int main() {
    DeviceArray<float> a(counting<float>(1000)), b(counting<float>(1000)), sum(1000);
    add<<<4, 256>>>(a, b, sum, 1000);
    expect_each(sum, [](int i) { return 2 * i; });
    return 0;
}
