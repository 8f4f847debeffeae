/* Parameters of the reductions. */
#pragma once

#include "kernels/params.h"

typedef struct {
    Array input;
    Array output;
    Layout kept;    /* from an output's index to its first term */
    Layout reduced; /* from a term's index to its distance from the first */
    int64_t outputs;
    int64_t terms;
    int64_t divisor; /* `terms` for a mean, else 1 */
    FaultSet faults;
} ReduceParams;
