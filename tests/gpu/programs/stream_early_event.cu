// A stream overwrites what another reads. Flawed, the event is recorded before the reader.
// Report: race between streams in clear
#include "../program.h"

__global__ void copy(const int *in, int *out) {
    out[threadIdx.x] = in[threadIdx.x]; // reported
}

__global__ void clear(int *values) {
    values[threadIdx.x] = 0; // reported
}

int main() {
    DeviceArray<int> values(counting(64)), saved(64);
    cudaStream_t reader, writer;
    cudaEvent_t read;
    CHECK(cudaStreamCreate(&reader));
    CHECK(cudaStreamCreate(&writer));
    CHECK(cudaEventCreate(&read));
    if (FLAWED)
        CHECK(cudaEventRecord(read, reader));
    copy<<<1, 64, 0, reader>>>(values, saved);
    if (!FLAWED)
        CHECK(cudaEventRecord(read, reader));
    CHECK(cudaStreamWaitEvent(writer, read));
    clear<<<1, 64, 0, writer>>>(values);
    expect_each(saved, [](int i) { return i; });
    return 0;
}
