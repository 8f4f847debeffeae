#include "kernels/ops/elementwise.cuh"

/* The offset of an element of one matrix of the batch. */
DEVICE int64_t matrix_offset(const Matrices *matrices, int64_t batch, int64_t row, int64_t column) {
    return layout_offset(&matrices->batch, batch) + row * matrices->row_stride +
           column * matrices->column_stride;
}

DEVICE void finish_product(const MatMulParams *params, int64_t index, float sum) {
    sum *= params->alpha;
    if (params->bias.array.address)
        sum += params->beta * load_operand(&params->bias, index);
    store_real(params->output, index, apply_formula(&params->activation, sum, 0));
}

/* A block a tile of the output. Tiles that overhang an operand are padded with zeros. */
KERNEL matmul_tiles(const MatMulParams params) {
    SHARED(float, left, [MATMUL_TILE][MATMUL_TILE]);
    SHARED(float, right, [MATMUL_TILE][MATMUL_TILE]);
    unsigned x = threadIdx.x;
    unsigned y = threadIdx.y;
    int64_t tiles_across = (params.columns + MATMUL_TILE - 1) / MATMUL_TILE;
    int64_t tiles_down = (params.rows + MATMUL_TILE - 1) / MATMUL_TILE;
    for (int64_t at = blockIdx.x; at < params.batches * tiles_down * tiles_across;
         at += gridDim.x) {
        int64_t batch = at / (tiles_down * tiles_across);
        int64_t row = at / tiles_across % tiles_down * MATMUL_TILE + y;
        int64_t column = at % tiles_across * MATMUL_TILE + x;
        float sum = 0;
        for (int64_t first = 0; first < params.depth; first += MATMUL_TILE) {
            bool has_left = row < params.rows && first + x < params.depth;
            bool has_right = column < params.columns && first + y < params.depth;
            left[y][x] = has_left ? load_real(params.left.array,
                                              matrix_offset(&params.left, batch, row, first + x))
                                  : 0;
            if (has_right || column >= params.columns ||
                !INJECTED(params.faults, FAULT_MATMUL_DIRTY_PADDING))
                right[y][x] =
                    has_right ? load_real(params.right.array,
                                          matrix_offset(&params.right, batch, first + y, column))
                              : 0;
            __syncthreads();
            for (int k = 0; k < MATMUL_TILE; k++)
                sum += left[y][k] * right[k][x];
            if (!INJECTED(params.faults, FAULT_MATMUL_TILE_BARRIER))
                __syncthreads();
        }
        if (row < params.rows && column < params.columns)
            finish_product(&params, (batch * params.rows + row) * params.columns + column, sum);
    }
}

/* Where the row and the column behind an output element start. */
DEVICE void find_operands(const MatMulParams *params, int64_t index, int64_t *left,
                          int64_t *right) {
    int64_t batch = index / (params->rows * params->columns);
    *left = matrix_offset(&params->left, batch, index / params->columns % params->rows, 0);
    *right = matrix_offset(&params->right, batch, 0, index % params->columns);
}

/* A thread an output element, for matrices too thin to fill a tile. */
KERNEL matmul_dots(const MatMulParams params) {
    for (int64_t i = grid_thread(); i < params.batches * params.rows * params.columns;
         i += grid_threads()) {
        int64_t left;
        int64_t right;
        find_operands(&params, i, &left, &right);
        float sum = 0;
        for (int64_t k = 0; k < params.depth; k++)
            sum += load_real(params.left.array, left + k * params.left.column_stride) *
                   load_real(params.right.array, right + k * params.right.row_stride);
        finish_product(&params, i, sum);
    }
}

DEVICE int64_t scale_integer(int64_t value, float factor) {
    return factor == truncf(factor) ? wrapping_multiply(value, __float2ll_rz(factor))
                                    : __float2ll_rz((float)value * factor);
}

DEVICE int64_t load_factor(const Matrices *matrices, int64_t offset) {
    int64_t factor = load_integer(matrices->array, offset);
    return matrices->zero_point.array.address
               ? factor - load_integer_operand(&matrices->zero_point, offset)
               : factor;
}

KERNEL matmul_integers(const MatMulParams params) {
    for (int64_t i = grid_thread(); i < params.batches * params.rows * params.columns;
         i += grid_threads()) {
        int64_t left;
        int64_t right;
        find_operands(&params, i, &left, &right);
        int64_t sum = 0;
        for (int64_t k = 0; k < params.depth; k++)
            sum = wrapping_add(
                sum,
                wrapping_multiply(load_factor(&params.left, left + k * params.left.column_stride),
                                  load_factor(&params.right, right + k * params.right.row_stride)));
        sum = scale_integer(sum, params.alpha);
        if (params.bias.array.address)
            sum = wrapping_add(sum,
                               scale_integer(load_integer_operand(&params.bias, i), params.beta));
        store_integer(params.output, i, sum);
    }
}

KERNEL matmul_grouped(const GroupedParams params) {
    const MatMulParams *product = &params.product;
    for (int64_t i = grid_thread(); i < product->batches * product->columns; i += grid_threads()) {
        int64_t pick = i / product->columns;
        int64_t group = load_integer(params.picks, pick);
        int64_t left = pick / params.picks_a_row * product->depth;
        int64_t right = matrix_offset(&product->right, group, 0, i % product->columns);
        float sum = 0;
        for (int64_t k = 0; k < product->depth; k++)
            sum += load_real(product->left.array, left + k) *
                   load_real(product->right.array, right + k * product->right.row_stride);
        if (product->bias.array.address)
            sum += load_real(product->bias.array, group * product->columns + i % product->columns);
        store_real(product->output, i, sum);
    }
}

/* A thread a matrix, by LU with partial pivoting. */
KERNEL factor_matrices(const DeterminantParams params) {
    int64_t order = params.order;
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads()) {
        float *matrix = (float *)params.matrices.address;
        int64_t start = i * order * order;
        float determinant = 1;
        for (int64_t k = 0; k < order && determinant != 0; k++) {
            float *top = matrix + start + k * order;
            float *best = top;
            for (float *row = top; row < matrix + start + order * order; row += order)
                best = fabsf(row[k]) > fabsf(best[k]) ? row : best;
            for (int64_t column = k; best != top && column < order; column++) {
                float held = top[column];
                top[column] = best[column];
                best[column] = held;
            }
            determinant *= best == top ? top[k] : -top[k];
            for (float *row = top + order; top[k] != 0 && row < matrix + start + order * order;
                 row += order)
                for (int64_t column = k + 1; column < order; column++)
                    row[column] -= row[k] / top[k] * top[column];
        }
        store_real(params.output, i, determinant);
    }
}
