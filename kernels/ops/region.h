/* Parameters of the kernels that pad a tensor or keep a band of it. */
#pragma once

#include "graph/ops/modes.h"
#include "kernels/params.h"

typedef struct {
    Array input;
    Array output;
    Array filler; /* a scalar; zero if it is left out */
    int64_t count;
    PadMode mode;
    int rank;
    int64_t input_extents[LAYOUT_RANK];
    int64_t output_extents[LAYOUT_RANK];
    int64_t before[LAYOUT_RANK];
} PadParams;

/* Keeps the diagonals from `lowest` to `highest` of each matrix, and zeroes the rest. */
typedef struct {
    Operand input;
    Array output;
    int64_t count;
    int64_t rows;
    int64_t columns;
    int64_t lowest;
    int64_t highest;
} BandParams;
