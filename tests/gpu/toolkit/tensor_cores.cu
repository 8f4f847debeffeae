// A product by wmma, whose tiles come through shared memory by asynchronous copies.
#include <cuda_bf16.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include "../program.h"

using namespace nvcuda;
constexpr int SIZE = 64, TILE = 16;

template <class T> __global__ void multiply(const T *a, const T *b, float *c) {
    __shared__ __align__(32) T tiles[2][TILE][TILE];
    wmma::fragment<wmma::matrix_a, TILE, TILE, TILE, T, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, TILE, TILE, TILE, T, wmma::row_major> right;
    wmma::fragment<wmma::accumulator, TILE, TILE, TILE, float> sum;
    wmma::fill_fragment(sum, 0.0f);
    int top = blockIdx.y * TILE, side = blockIdx.x * TILE;
    int row = threadIdx.x / 2, column = threadIdx.x % 2 * 8;
    for (int k = 0; k < SIZE; k += TILE) {
        __pipeline_memcpy_async(&tiles[0][row][column], a + (top + row) * SIZE + k + column, 16);
        __pipeline_memcpy_async(&tiles[1][row][column], b + (k + row) * SIZE + side + column, 16);
        __pipeline_commit();
        __pipeline_wait_prior(0);
        __syncthreads();
        wmma::load_matrix_sync(left, tiles[0][0], TILE);
        wmma::load_matrix_sync(right, tiles[1][0], TILE);
        wmma::mma_sync(sum, left, right, sum);
        __syncthreads();
    }
    for (float &element : sum.x)
        element *= 2;
    wmma::store_matrix_sync(c + top * SIZE + side, sum, SIZE, wmma::mem_row_major);
}

template <class T> void test() {
    auto left = [](int i) { return float(i % 7 - 3); };
    auto right = [](int i) { return float(i % 11 - 4); };
    DeviceArray<T> a(tabulate<T>(SIZE * SIZE, left)), b(tabulate<T>(SIZE * SIZE, right));
    DeviceArray<float> c(SIZE * SIZE);
    multiply<<<dim3(SIZE / TILE, SIZE / TILE), 32>>>(a.data, b.data, c.data);
    expect_each(c, [&](int i) {
        float sum = 0;
        for (int k = 0; k < SIZE; k++)
            sum += left(i / SIZE * SIZE + k) * right(k * SIZE + i % SIZE);
        return 2 * sum;
    });
}

int main() {
    test<half>();
    test<nv_bfloat16>();
    return 0;
}
