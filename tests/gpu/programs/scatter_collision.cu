// Scatters values by index. Flawed, two lanes of a warp have the same index.
// Report: race within a block in scatter
#include "../program.h"

__global__ void scatter(const int *indices, int *out) {
    int index = indices[threadIdx.x];
    out[index] = threadIdx.x; // reported
}

int main() {
    DeviceArray<int> indices(tabulate(32, [](int i) { return FLAWED && i == 20 ? 3 : 31 - i; }));
    DeviceArray<int> out(zeros(32));
    scatter<<<1, 32>>>(indices, out);
    expect_each(out, [](int i) { return 31 - i; });
    return 0;
}
