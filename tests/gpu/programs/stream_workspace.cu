// Two streams run the same kernel on their own data. Flawed, they share its workspace.
// Report: race between streams in fill_workspace
#include "../program.h"

__global__ void fill_workspace(int *workspace, int value) {
    workspace[threadIdx.x] = value; // reported
}

int main() {
    DeviceArray<int> workspace(128);
    for (int k = 0; k < 2; k++) {
        cudaStream_t stream;
        CHECK(cudaStreamCreate(&stream));
        fill_workspace<<<1, 64, 0, stream>>>(workspace + (FLAWED ? 0 : 64 * k), k);
    }
    expect_each(workspace, [](int i) { return i / 64; });
    return 0;
}
