// Counts values by atomics. Flawed, the largest value falls into a bin past the last.
// Report: access out of bounds in count_values
#include "../program.h"

__global__ void count_values(const int *values, int *bins, int bin_count, int largest) {
    int bin = values[grid_thread()] * bin_count / (FLAWED ? largest : largest + 1);
    atomicAdd(&bins[bin], 1); // reported
}

int main() {
    DeviceArray<int> values(counting(1024)), bins(zeros(16));
    count_values<<<8, 128>>>(values, bins, 16, 1023);
    expect_each(bins, [](int) { return 64; });
    return 0;
}
