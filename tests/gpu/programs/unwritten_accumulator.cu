// Accumulates into an output. Flawed, nothing clears it first.
// Report: read of unwritten memory in accumulate
#include "../program.h"

__global__ void accumulate(const float *in, float *totals) {
    float term = in[grid_thread()];
    totals[grid_thread()] += term; // reported
}

int main() {
    DeviceArray<float> in(counting<float>(256)), totals(256);
    if (!FLAWED)
        CHECK(cudaMemset(totals, 0, 256 * sizeof(float)));
    accumulate<<<2, 128>>>(in, totals);
    expect_each(totals, [](int i) { return i; });
    return 0;
}
