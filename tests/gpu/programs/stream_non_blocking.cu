// Clears on the default stream and counts on another. Flawed, that one is non-blocking.
// Report: race between streams in increment
#include "../program.h"

__global__ void increment(int *values) {
    values[threadIdx.x] += 1; // reported
}

int main() {
    DeviceArray<int> values(64);
    cudaStream_t stream;
    CHECK(cudaStreamCreateWithFlags(&stream, FLAWED ? cudaStreamNonBlocking : cudaStreamDefault));
    CHECK(cudaMemsetAsync(values, 0, 64 * sizeof(int)));
    increment<<<1, 64, 0, stream>>>(values);
    CHECK(cudaStreamSynchronize(stream));
    expect_each(values, [](int) { return 1; });
    return 0;
}
