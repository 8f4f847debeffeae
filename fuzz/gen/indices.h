/* Operands whose elements must lie within an extent, which may differ from lane to lane. */
#pragma once

#include "fuzz/gen/operands.h"

typedef enum { INDICES_MAY_REPEAT, INDICES_DIFFER_ALONG_AXIS, TUPLES_DIFFER } Repeats;

typedef struct {
    LaneShape bounds; /* one extent, or one for each place in a tuple along the last axis */
    bool from_end;    /* some may be negative */
    Repeats repeats;
    int axis;
} IndexPlan;

/* A constant or an input of valid indices. Fails the step where a bound is 0. */
ValueId index_operand(Builder *builder, DType dtype, const LaneShape *shape, const IndexPlan *plan);

/* The same for numbers from 0 to below `bound`. */
ValueId numbers_below(Builder *builder, DType dtype, const LaneShape *shape, Extent bound);

/* An int32 input of shape [batch, length], with ones and then zeros in each row. */
ValueId padding_flags(Builder *builder, Extent batch, Extent length);
