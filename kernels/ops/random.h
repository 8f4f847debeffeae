/* Parameters of the operators that draw at random. */
#pragma once

#include "kernels/params.h"

typedef struct {
    DrawLaw law;
    float first;  /* the low or the mean */
    float second; /* the high or the scale */
    Array input;
    Array output;
    int64_t count;
    int64_t classes;
    int64_t samples; /* from each row of classes */
    uint64_t key;
} RandomParams;
