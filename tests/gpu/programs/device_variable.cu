// Keeps one result a block in a variable. Flawed, the grid has outgrown it.
// Report: access out of bounds in mark_blocks
#include "../program.h"

__device__ int marks[8];

__global__ void mark_blocks() {
    if (threadIdx.x == 0)
        marks[blockIdx.x] = blockIdx.x + 1; // reported
}

int main() {
    mark_blocks<<<FLAWED ? 9 : 8, 32>>>();
    std::vector<int> found(8);
    CHECK(cudaMemcpyFromSymbol(found.data(), marks, sizeof marks));
    expect_each(found, [](int i) { return i + 1; });
    return 0;
}
