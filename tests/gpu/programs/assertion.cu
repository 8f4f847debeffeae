// Asserts that its indices are in range. Flawed, several are not.
// Report: failed assertion in embed
#include <cassert>

#include "../program.h"

__global__ void embed(const int *table, int rows, const int *indices, int *out) {
    int index = indices[grid_thread()];
    assert(index < rows); // reported
    out[grid_thread()] = table[index];
}

int main() {
    DeviceArray<int> table(counting(10)), out(128);
    DeviceArray<int> indices(tabulate(128, [](int i) { return i % (FLAWED ? 11 : 10); }));
    embed<<<2, 64>>>(table, 10, indices, out);
    expect_each(out, [](int i) { return i % 10; });
    return 0;
}
