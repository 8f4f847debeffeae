// Each block writes a tile. Flawed, the tiles overlap by an element.
// Report: race between blocks in label_tiles
#include "../program.h"

__global__ void label_tiles(int *labels, int stride) {
    labels[blockIdx.x * stride + threadIdx.x] = blockIdx.x; // reported
}

int main() {
    DeviceArray<int> labels(500 * 64);
    label_tiles<<<500, 64>>>(labels, FLAWED ? 63 : 64);
    expect_each(labels, [](int i) { return i / 64; });
    return 0;
}
