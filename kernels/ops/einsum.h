/* Parameters of Einsum. */
#pragma once

#include "kernels/params.h"

enum { MOST_FACTORS = 8 };

typedef struct {
    int factor_count;
    Operand factors[MOST_FACTORS]; /* from an output's index to its first term */
    Layout summed[MOST_FACTORS];   /* from a term's index to its distance from the first */
    Array output;
    int64_t count;
    int64_t terms;
} EinsumParams;
