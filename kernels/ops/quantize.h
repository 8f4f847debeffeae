/* Parameters of linear quantization. */
#pragma once

#include "kernels/params.h"

/* The input is [outer, length, inner]. The strides lead from there to a scale and a zero point. */
typedef struct {
    Array input;
    Array output;
    Array scale;
    Array zero_point; /* may be left out */
    int64_t count;
    int64_t length;
    int64_t inner;
    int64_t block;
    int64_t outer_stride;
    int64_t block_stride;
    int64_t inner_stride;
    Element precision; /* of the division */
    float lowest;      /* of the quantized type */
    float highest;
} QuantizeParams;
