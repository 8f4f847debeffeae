// Squares managed memory in place. Flawed, the loop runs one step too far.
// Report: access out of bounds in fill_squares
#include "../program.h"

__global__ void fill_squares(int *values, int count) {
    for (int i = grid_thread(); i < count + FLAWED; i += gridDim.x * blockDim.x)
        values[i] = i * i; // reported
}

int main() {
    int *values;
    CHECK(cudaMallocManaged(&values, 300 * sizeof(int)));
    fill_squares<<<2, 64>>>(values, 300);
    CHECK(cudaDeviceSynchronize());
    expect_each(std::vector<int>(values, values + 300), [](int i) { return i * i; });
    CHECK(cudaFree(values));
    return 0;
}
