// Loads padded rows four floats at a time. Flawed, the padding is summed with the rest.
// Report: read of unwritten memory in sum_rows
#include "../program.h"

__global__ void fill_rows(float *rows, int width) {
    for (int x = 0; x < width; x++)
        rows[4 * threadIdx.x + x] = threadIdx.x + x;
}

__global__ void sum_rows(const float4 *rows, float *sums, int width) {
    float4 row = rows[threadIdx.x];                                                // reported
    sums[threadIdx.x] = row.x + row.y + row.z + (FLAWED || width > 3 ? row.w : 0); // reported
}

int main() {
    DeviceArray<float> rows(4 * 64), sums(64);
    fill_rows<<<1, 64>>>(rows, 3);
    sum_rows<<<1, 64>>>(reinterpret_cast<float4 *>(rows.data), sums, 3);
    expect_each(sums, [](int i) { return sum_from(i, 3); });
    return 0;
}
