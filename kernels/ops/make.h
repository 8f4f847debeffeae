/* Parameters of Range. */
#pragma once

#include "kernels/params.h"

typedef struct {
    Array start;
    Array step;
    Array output;
    int64_t count;
} RangeParams;
