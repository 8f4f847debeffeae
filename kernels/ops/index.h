/* Parameters of the kernels that read or write at positions which an operand gives. */
#pragma once

#include "kernels/ops/elementwise.h"

/* Pairs each of `count` elements of `listed` with one of `data`. Its offset there is that of
 * `base`, plus a stride for each of the `depth` adjacent indices at which `indices` points. */
typedef struct {
    Array data;
    Array listed;
    Operand indices;
    Layout base;
    int depth;
    int64_t extents[LAYOUT_RANK];
    int64_t strides[LAYOUT_RANK];
    int64_t count;
    /* For a scatter: only the elements of one line of `listed` can meet in `data`. */
    int64_t length;
    int64_t inner;
    Function merge; /* FUNCTION_NONE replaces */
    Array terms;    /* for a mean: how many each element of `data` holds */
} IndexParams;

/* The output is [outer, depth, inner], and the indices are [outer, inner]. */
typedef struct {
    Array indices;
    Array values;
    Array output;
    int64_t count;
    int64_t depth;
    int64_t inner;
    bool counts_from_end; /* for a negative index, which selects nothing before opset 11 */
} OneHotParams;

enum { LISTING_THREADS = 64 };

/* The output is [rank, found]. */
typedef struct {
    Array input;
    Array output;
    int64_t count;
    int64_t found;
    int rank;
    int64_t extents[LAYOUT_RANK];
} NonZeroParams;
