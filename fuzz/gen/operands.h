/* Finding or making a node's operands. */
#pragma once

#include "fuzz/gen/extents.h"
#include "fuzz/gen/values.h"

/* What an operator needs of its main operand. */
typedef struct {
    int least_rank;
    int most_rank;
    Role role; /* of a new input; an older value must lie in its range */
    LaneShape (*draw_shape)(Builder *builder, int rank); /* of a new input; NULL for any */
} Need;

enum { USUAL_MOST_RANK = 6 };

#define ANY_RANK ((Need){0, MAX_RANK})

/* The builder's focus, else usually the newest value, else an older one or a new input. */
ValueId main_operand(Builder *builder, OpKind op, Need need);

/* A visible value of that type and shape, or NO_VALUE. */
ValueId find_operand(Builder *builder, DType dtype, const LaneShape *shape);

/* New data: an input if its shape varies, else more often a constant. */
ValueId new_operand(Builder *builder, DType dtype, const LaneShape *shape, Role role);

/* A new graph input. */
ValueId new_input(Builder *builder, DType dtype, const LaneShape *shape, Role role);

/* Fills a tensor for each run, for the caller to alter and hand to builder_input. */
void draw_lanes(Builder *builder, DType dtype, const LaneShape *shape, Role role,
                Tensor lanes[MAX_LANES]);

/* The main operand of an operator that dictates its shape: a visible value that has it, or else a
 * new input. */
ValueId shaped_operand(Builder *builder, OpKind op, const LaneShape *shape, Role role);

/* Call this where a node takes no visible value. It fails the step if it must take one, and mostly
 * if it could. Returns the type of the node's data. */
DType start_apart(Builder *builder, OpKind op);

/* A scalar that steers a shape, and may differ from lane to lane. */
ValueId extent_operand(Builder *builder, DType dtype, const Extent *extent);

/* A fixed tensor, as an initializer or a Constant node. */
ValueId constant_operand(Builder *builder, Tensor tensor);

/* An input that has one value in all runs. `steers_shape` puts that in the profile too. */
ValueId fixed_input(Builder *builder, Tensor tensor, bool steers_shape);

/* A fixed tensor, at times as such an input. */
ValueId given_operand(Builder *builder, Tensor tensor, bool steers_shape);

/* A rank-1 int64 operand with an element for each axis of `extents`: a constant, a shape input, or
 * computed from those and from the shape of `related`. */
ValueId shape_operand(Builder *builder, const LaneShape *extents, ValueId related);

/* The same, never joined from parts. */
ValueId shape_piece(Builder *builder, const LaneShape *extents, ValueId related);

/* A Constant node's draft, in one of the forms that can hold the tensor. */
Node constant_draft(Builder *builder, Tensor tensor);

/* The type of new data, among those given and allowed. Fails the step if there is none. */
DType draw_dtype(Builder *builder, DTypeSet dtypes);

/* One of the types, or float32 if there is none: the commoner in models, the likelier. */
DType draw_weighted_dtype(Tape *tape, DTypeSet dtypes);

/* A second type of a node, such as a Cast's result: one of the options' types where it can be. */
DType draw_other_dtype(Builder *builder, OpKind op, DTypeSet dtypes);

/* int64, or at times int32 where the input at that position allows it. */
DType draw_index_dtype(Builder *builder, OpKind op, size_t position);

/* A visible value of that type and shape at times, and else a new one. */
ValueId any_operand(Builder *builder, DType dtype, const LaneShape *shape, Role role);

/* A scalar as given_operand makes it; 0 if the type cannot hold the value. */
ValueId scalar_operand(Builder *builder, DType dtype, double value, bool steers_shape);

/* A Cast that only feeds another node. */
ValueId cast_operand(Builder *builder, ValueId id, DType dtype);

/* Whether the options allow a Cast, and there is room for one before the next node. */
bool may_cast(const Builder *builder);

static inline int rank_of(const Builder *builder, ValueId id) {
    return builder->lane[0].inference.facts[id].tensor.shape.rank;
}
