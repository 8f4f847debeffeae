/* Parameters of the convolutions, the pools and GridSample. */
#pragma once

#include "graph/ops/modes.h"
#include "graph/ops/window_axis.h"
#include "kernels/ops/elementwise.h"
#include "kernels/ops/norm.h"
#include "kernels/ops/reduce.h"

enum { WINDOW_RANK = LAYOUT_RANK - 2, STAGED_WEIGHTS = 1024, STAGED_THREADS = 64 };

/* A plane is one channel of one sample. */
typedef struct {
    Array input;
    Array output;
    int64_t count; /* of the output */
    int rank;
    WindowAxis axes[WINDOW_RANK];
    int64_t input_plane;
    int64_t output_plane;
    int64_t taps;
} Windows;

/* output = activation(normalization(convolution + bias)) */
typedef struct {
    Windows windows;
    bool transposed;
    Array weights;
    Array bias;
    int64_t features;
    int64_t groups;
    int64_t group_channels;
    ChannelStatistics normalization; /* may be left out */
    Formula activation;
    Array residual; /* added before the activation; may be left out */
} ConvolutionParams;

typedef struct {
    Windows windows;
    Reduction reduction;
    bool counts_padding;
    Array indices; /* of the maxima; may be left out */
    bool column_major;
} PoolParams;

/* Of `windows.axes`, only the input extents are used. */
typedef struct {
    Windows windows;
    Array grid;
    int64_t channels;
    GridMode mode;
    GridPadding padding;
    bool aligns_corners;
} GridSampleParams;
