#include "kernels/elements.cuh"

KERNEL copy_strided(const CopyParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads()) {
        int64_t bits = load_integer(params.input.array,
                                    params.input_start + layout_offset(&params.input.layout, i));
        store_integer(params.output.array,
                      params.output_start + layout_offset(&params.output.layout, i), bits);
    }
}

/* Through shared memory, so that both reads and writes run along rows. The extra column keeps a
 * tile's columns out of one bank. */
KERNEL transpose_tiles(const TransposeParams params) {
    SHARED(int64_t, tile, [TRANSPOSE_TILE][TRANSPOSE_TILE + 1]);
    int64_t tiles_across = (params.columns + TRANSPOSE_TILE - 1) / TRANSPOSE_TILE;
    int64_t tiles_down = (params.rows + TRANSPOSE_TILE - 1) / TRANSPOSE_TILE;
    for (int64_t at = blockIdx.x; at < params.batches * tiles_down * tiles_across;
         at += gridDim.x) {
        int64_t matrix = at / (tiles_down * tiles_across) * params.rows * params.columns;
        int64_t top = at / tiles_across % tiles_down * TRANSPOSE_TILE;
        int64_t left = at % tiles_across * TRANSPOSE_TILE;
        for (unsigned y = threadIdx.y; y < TRANSPOSE_TILE; y += blockDim.y)
            if (top + y < params.rows && left + threadIdx.x < params.columns)
                tile[y][threadIdx.x] = load_integer(
                    params.input, matrix + (top + y) * params.columns + left + threadIdx.x);
        if (!INJECTED(params.faults, FAULT_TRANSPOSE_PARTIAL_BARRIER) ||
            top + threadIdx.y < params.rows)
            __syncthreads();
        for (unsigned y = threadIdx.y; y < TRANSPOSE_TILE; y += blockDim.y)
            if (left + y < params.columns && top + threadIdx.x < params.rows)
                store_integer(params.output, matrix + (left + y) * params.rows + top + threadIdx.x,
                              tile[threadIdx.x][y]);
        __syncthreads();
    }
}
