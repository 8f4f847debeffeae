// Sums the first four floats of each row with one load. Flawed, the rows are not padded to fours.
// Report: misaligned access in sum_row_starts
#include "../program.h"

__global__ void sum_row_starts(const float *matrix, int stride, float *sums) {
    float4 start = *reinterpret_cast<const float4 *>(matrix + threadIdx.x * stride); // reported
    sums[threadIdx.x] = start.x + start.y + start.z + start.w;
}

int main() {
    constexpr int STRIDE = FLAWED ? 6 : 8;
    DeviceArray<float> matrix(counting<float>(32 * STRIDE)), sums(32);
    sum_row_starts<<<1, 32>>>(matrix, STRIDE, sums);
    expect_each(sums, [](int i) { return sum_from(i * STRIDE, 4); });
    return 0;
}
