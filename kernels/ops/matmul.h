/* Parameters of the matrix products. */
#pragma once

#include "kernels/ops/elementwise.h"

enum { MATMUL_TILE = 16 };

/* A batch of matrices. A transposed one only has other strides. */
typedef struct {
    Array array;
    Layout batch;
    int64_t row_stride;
    int64_t column_stride;
    Operand zero_point; /* by an element's offset; only MatMulInteger has one */

} Matrices;

/* output = activation(alpha * left * right + beta * bias) */
typedef struct {
    Matrices left;
    Matrices right;
    Array output;
    int64_t batches;
    int64_t rows;
    int64_t depth;
    int64_t columns;
    float alpha;
    float beta;
    Operand bias;
    Formula activation;
    FaultSet faults;
} MatMulParams;

/* Each row of the input by the matrices that it picks. `product` has one row and one batch a pick.
 */
typedef struct {
    MatMulParams product;
    Array picks;
    int64_t picks_a_row;
} GroupedParams;

typedef struct {
    Array matrices; /* a float32 copy, which is factored in place */
    Array output;
    int64_t count;
    int64_t order;
} DeterminantParams;
