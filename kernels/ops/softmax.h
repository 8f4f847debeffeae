/* Parameters of Softmax, along the middle axis of [outer, length, inner]. */
#pragma once

#include "kernels/params.h"

typedef struct {
    Array input;
    Array output;
    int64_t rows; /* outer * inner */
    int64_t length;
    int64_t inner;
    FaultSet faults;
    bool logarithmic;
} SoftmaxParams;
