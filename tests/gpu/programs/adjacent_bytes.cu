// Threads own neighbouring bytes of a word. Flawed, they own bits of a byte.
// Report: shared-memory race in mark_odd
#include "../program.h"

__global__ void mark_odd(const int *values, int *out) {
    __shared__ unsigned char marks[64];
    int t = threadIdx.x;
    int byte = FLAWED ? t / 8 : t;
    marks[t] = 0;
    __syncthreads();
    marks[byte] |= values[t] % 2 << t % 8; // reported
    __syncthreads();
    out[t] = marks[byte] >> t % 8 & 1;
}

int main() {
    DeviceArray<int> values(counting(64)), out(64);
    mark_odd<<<1, 64>>>(values, out);
    expect_each(out, [](int i) { return i % 2; });
    return 0;
}
