/* Softmax of one row, shared with Attention and with the property that rows sum to 1. */
#pragma once

#include "reference/ball.h"

/* The relative error of an element of a row of `length`, apart from that of its inputs. */
double softmax_error(int64_t length, const Format *format);

/* exp(x - max) for the least, the true and the greatest x. */
typedef struct {
    double low;
    double middle;
    double high;
} Weight;

/* Softmax, or its logarithm, of one of the lines. `weights` is room for a line's. */
void softmax_row(const Lines *form, const Ball *input, Ball *output, Weight *weights,
                 bool logarithm, const Format *format);
