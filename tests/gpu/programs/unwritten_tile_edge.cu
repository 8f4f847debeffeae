// Multiplies matrices by tiles. Flawed, the part of a tile past the edge is not made zero.
// Report: read of unwritten memory in multiply
#include "../program.h"

constexpr int TILE = 16, SIZE = 12;

__global__ void multiply(const float *a, const float *b, float *product, int size) {
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    bool inside = x < size && y < size;
    b_tile[y][x] = inside ? b[y * size + x] : 0;
    if (inside || !FLAWED)
        a_tile[y][x] = inside ? a[y * size + x] : 0;
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < TILE; k++)
        sum += a_tile[y][k] * b_tile[k][x]; // reported
    if (inside)
        product[y * size + x] = sum; // reported
}

int main() {
    DeviceArray<float> a(counting<float>(SIZE * SIZE)), product(SIZE * SIZE);
    DeviceArray<float> ones(std::vector<float>(SIZE * SIZE, 1));
    multiply<<<1, dim3(TILE, TILE)>>>(a, ones, product, SIZE);
    expect_each(product, [](int i) { return sum_from(i / SIZE * SIZE, SIZE); });
    return 0;
}
