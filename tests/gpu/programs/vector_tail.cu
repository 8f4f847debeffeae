// Copies four floats at a time. Flawed, the last load starts inside the array and ends outside.
// Report: access out of bounds in copy_by_fours
#include "../program.h"

__global__ void copy_by_fours(const float *in, float *out, int count) {
    int i = 4 * grid_thread();
    if (FLAWED ? i < count : i + 4 <= count) {
        *(float4 *)(out + i) = *(const float4 *)(in + i); // reported
    } else {
        for (; i < count; i++)
            out[i] = in[i];
    }
}

int main() {
    DeviceArray<float> in(counting<float>(102)), out(zeros<float>(104));
    copy_by_fours<<<1, 32>>>(in, out, 102);
    expect_each(out, [](int i) { return i < 102 ? i : 0; });
    return 0;
}
