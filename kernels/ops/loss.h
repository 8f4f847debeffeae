/* Parameters of the losses. The input is [samples, classes, inner]. */
#pragma once

#include "kernels/params.h"

typedef struct {
    Array input;
    Array labels;
    Array weights; /* may be left out */
    Array output;
    int64_t count; /* of the labels */
    int64_t classes;
    int64_t inner;
    bool ignores;
    int64_t ignored;
    LossReduction reduction;
} LossParams;
