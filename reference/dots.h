/* All the dot products of some rows with some columns: the work of MatMul, Gemm and Conv. */
#pragma once

#include "reference/sum.h"

/* The rows of the left matrix or the columns of the right one, within a tensor. */
typedef struct {
    const BallTensor *tensor; /* it may be `stored` */
    int64_t lines;
    int64_t start;
    int64_t line_step;
    int64_t term_step;
} Factor;

static inline int64_t factor_offset(const Factor *factor, int64_t line, int64_t term) {
    return factor->start + line * factor->line_step + term * factor->term_step;
}

typedef struct {
    Factor rows;
    Factor columns;
    int64_t terms;
    /* Called once for each row and column, perhaps from several threads. */
    void (*store)(const void *context, int64_t row, int64_t column, Sum *sum);
    const void *context;
} Dots;

/* Gives each sum the very bits that sum_add would, term by term, on any processor and any number of
 * cores. A BLAS library would not, and the generator's cases depend on them. */
void dots_compute(const Dots *dots);
