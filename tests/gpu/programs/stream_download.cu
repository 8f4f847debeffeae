// Downloads a kernel's result on another stream. Flawed, the host does not wait between the two.
// Report: race between streams in cudaMemcpyAsync
#include "../program.h"

__global__ void fill(int *values) {
    values[threadIdx.x] = threadIdx.x; // reported
}

int main() {
    DeviceArray<int> values(64);
    int *pinned;
    cudaStream_t compute, transfer;
    CHECK(cudaMallocHost(&pinned, 64 * sizeof(int)));
    CHECK(cudaStreamCreate(&compute));
    CHECK(cudaStreamCreate(&transfer));
    fill<<<1, 64, 0, compute>>>(values);
    if (!FLAWED)
        CHECK(cudaStreamSynchronize(compute));
    CHECK(cudaMemcpyAsync(pinned, values, 64 * sizeof(int), cudaMemcpyDeviceToHost, transfer));
    CHECK(cudaStreamSynchronize(transfer));
    expect_each(std::vector<int>(pinned, pinned + 64), [](int i) { return i; });
    return 0;
}
