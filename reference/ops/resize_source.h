/* Where each output position of a Resize lies in its input. */
#pragma once

#include "graph/ops/resize.h"

/* With `scales`, input * scale may be a fraction, and the formulas can be read in four ways. */
typedef enum {
    LENGTH_FLOORED,    /* the scale as given, the resized length floored: ONNX Runtime */
    LENGTH_FRACTIONAL, /* the scale as given, the length left a fraction: ONNX's tests to 1.22 */
    SCALE_RECOMPUTED,  /* the scale as output / input: the text's own definition */
    SAME_SIZE_SKIPPED, /* the first, but the third on an axis that keeps its size */
    RESIZE_READINGS
} ResizeReading;

typedef enum { SOURCE_INSIDE, SOURCE_ON_THE_EDGE, SOURCE_OUTSIDE } SourcePlace;

typedef struct {
    double coordinate;
    double error;      /* of a float32 computation of the coordinate */
    SourcePlace place; /* other than inside only when the mapping crops */
} ResizeSource;

/* The scale that a reading puts in the formulas. */
double resize_scale(const ResizeAxis *axis, ResizeReading reading);

/* Maps an output position. */
ResizeSource resize_source(const ResizeForm *form, const ResizeAxis *axis, ResizeReading reading,
                           int64_t position);
