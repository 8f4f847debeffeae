// Passes nodes on the device's heap from kernel to kernel. Flawed, they are deleted too soon.
// Report: use after free in read_nodes
#include "../program.h"

__global__ void make_nodes(int **nodes) {
    nodes[threadIdx.x] = new int(3 * threadIdx.x);
}

__global__ void read_nodes(int **nodes, int *out) {
    int *node = nodes[threadIdx.x];
    out[threadIdx.x] = *node; // reported
}

__global__ void delete_nodes(int **nodes) {
    delete nodes[threadIdx.x];
}

int main() {
    DeviceArray<int *> nodes(32);
    DeviceArray<int> out(32);
    make_nodes<<<1, 32>>>(nodes);
    if (FLAWED)
        delete_nodes<<<1, 32>>>(nodes);
    read_nodes<<<1, 32>>>(nodes, out);
    if (!FLAWED)
        delete_nodes<<<1, 32>>>(nodes);
    expect_each(out, [](int i) { return 3 * i; });
    return 0;
}
