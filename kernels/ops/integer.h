/* Parameters of the products and convolutions of quantized levels. */
#pragma once

#include "kernels/ops/window.h"

typedef struct {
    ConvolutionParams convolution;
    Array input_zero;    /* a scalar; may be left out */
    Operand filter_zero; /* by feature; may be left out */
} IntegerConvolutionParams;

/* output = (sums * scales + bias) / step + zero_point, where all but the sums may be left out. */
typedef struct {
    Array sums;
    Array output;
    int64_t count;
    Operand scales[2];
    Operand bias;
    Array step;
    Array zero_point;
    float lowest; /* of an output of integers */
    float highest;
} RescaleParams;
