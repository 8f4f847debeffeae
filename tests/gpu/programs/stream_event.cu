// One stream consumes what another produced. Flawed, it does not wait for the event.
// Report: race between streams in consume
#include "../program.h"

__global__ void produce(int *values) {
    values[grid_thread()] = grid_thread(); // reported
}

__global__ void consume(const int *values, int *out) {
    out[grid_thread()] = 2 * values[grid_thread()]; // reported
}

int main() {
    DeviceArray<int> values(256), out(256);
    cudaStream_t producer, consumer;
    cudaEvent_t produced;
    CHECK(cudaStreamCreate(&producer));
    CHECK(cudaStreamCreate(&consumer));
    CHECK(cudaEventCreate(&produced));
    produce<<<2, 128, 0, producer>>>(values);
    CHECK(cudaEventRecord(produced, producer));
    if (!FLAWED)
        CHECK(cudaStreamWaitEvent(consumer, produced));
    consume<<<2, 128, 0, consumer>>>(values, out);
    expect_each(out, [](int i) { return 2 * i; });
    return 0;
}
