// Spare threads return before a barrier, which is fine. Flawed, they skip it and meet the next.
// Report: divergent barrier in reverse_start
#include "../program.h"

__global__ void reverse_start(int *values, int count) {
    __shared__ int staged[128];
    int t = threadIdx.x;
    if (!FLAWED && t >= count)
        return;
    if (t < count) {
        staged[t] = values[t];
        __syncthreads(); // reported
        values[t] = staged[count - 1 - t];
    }
    __syncthreads(); // reported
    if (t == 0)
        values[0] += values[1];
}

int main() {
    DeviceArray<int> values(counting(70));
    reverse_start<<<1, 128>>>(values, 70);
    expect_each(values, [](int i) { return i ? 69 - i : 69 + 68; });
    return 0;
}
