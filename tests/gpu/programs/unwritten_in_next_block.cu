// Scales by a factor in shared memory. Flawed, only the first block sets it, for itself alone.
// Report: read of unwritten memory in scale
#include "../program.h"

__global__ void scale(int *values, const int *factor) {
    __shared__ int shared_factor;
    if ((FLAWED ? grid_thread() : threadIdx.x) == 0)
        shared_factor = *factor;
    __syncthreads();
    values[grid_thread()] *= shared_factor; // reported
}

int main() {
    DeviceArray<int> values(counting(256)), factor(std::vector<int>{3});
    scale<<<4, 64>>>(values, factor);
    expect_each(values, [](int i) { return 3 * i; });
    return 0;
}
