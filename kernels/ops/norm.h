/* Parameters of group, instance and layer normalization. */
#pragma once

#include "kernels/params.h"

typedef struct {
    Array input;
    Array output;
    Array scale;
    Array bias;
    Array mean; /* one for each group; either may be left out */
    Array inverse_deviation;
    Layout scale_layout;
    Layout bias_layout;
    int64_t groups;
    int64_t length;
    float epsilon;
    bool by_block; /* a block a group, or else a thread a group */
    FaultSet faults;
} NormParams;
