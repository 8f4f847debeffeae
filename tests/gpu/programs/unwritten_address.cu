// Gathers by indices that a kernel made. Flawed, that kernel's grid is rounded down.
// Report: read of unwritten memory in gather
#include "../program.h"

__global__ void make_indices(int *indices, int count) {
    if (grid_thread() < count)
        indices[grid_thread()] = count - 1 - grid_thread();
}

__global__ void gather(const int *table, const int *indices, int *out) {
    int index = indices[threadIdx.x];      // reported
    out[threadIdx.x] = table[index & 127]; // reported
}

int main() {
    DeviceArray<int> table(counting(128)), indices(100), out(100);
    make_indices<<<FLAWED ? 100 / 32 : (100 + 31) / 32, 32>>>(indices, 100);
    gather<<<1, 100>>>(table, indices, out);
    expect_each(out, [](int i) { return 99 - i; });
    return 0;
}
