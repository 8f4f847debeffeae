/* Parameters of Resize. */
#pragma once

#include "graph/ops/resize_modes.h"
#include "kernels/params.h"

/* Output position x lies at (x + shift) * numerator / denominator + origin in the input. */
typedef struct {
    int64_t input;
    int64_t output;
    int64_t stride; /* in the input, which a fused Transpose leaves out of order */
    double shift;
    double numerator;
    double denominator;
    double origin;
    float filter_scale; /* below 1 where antialiasing stretches the filter */
} AxisMap;

typedef struct {
    Array input;
    Array output;
    int64_t count;
    int rank;
    AxisMap axes[LAYOUT_RANK];
    int filtered_axis; /* for resize_filter, which leaves the other axes as they are */
    ResizeMode mode;
    ResizeRounding rounding;
    bool exclude_outside;
    float cubic_a;
    float extrapolation;
    int64_t fault_input_end; /* if not 0, reads from here on give 0 */
} ResizeParams;
