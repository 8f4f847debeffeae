/* Parameters of the kernels that move elements. */
#pragma once

#include "kernels/params.h"

typedef struct {
    Operand input;
    int64_t input_start;
    Operand output;
    int64_t output_start;
    int64_t count;
} CopyParams;

enum { TRANSPOSE_TILE = 32, TRANSPOSE_BLOCK_ROWS = 4 };

/* [batches, rows, columns] to [batches, columns, rows]. */
typedef struct {
    Array input;
    Array output;
    int64_t batches;
    int64_t rows;
    int64_t columns;
    FaultSet faults;
} TransposeParams;
