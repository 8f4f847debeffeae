#include "fuzz/gen/steps.h"

ValueId generate_unary(Builder *builder, OpKind op) {
    return builder_emit(builder, DRAFT(builder, op, main_operand(builder, op, ANY_RANK)));
}

ValueId generate_sqrt(Builder *builder, OpKind op) {
    ValueId input = main_operand(builder, op, (Need){0, MAX_RANK, ROLE_POSITIVE});
    builder->failed |= builder_range(builder, input).least < 0 && !builder->features.special_values;
    return builder_emit(builder, DRAFT(builder, op, input));
}

/* Widens an axis of extent 1, or adds one in front, so that both operands broadcast. */
static void enlarge(Builder *builder, const LaneShape *other, LaneShape *shape) {
    Extent one = extent_fixed(1);
    Extent extent = draw_extent(builder, shape_room(builder, other), true);
    *shape = *other;
    for (int axis = 0; axis < other->rank; axis++) {
        if (extent_equal(builder, &other->dims[axis], &one)) {
            shape->dims[axis] = extent;
            return;
        }
    }
    if (other->rank >= USUAL_MOST_RANK)
        return;
    *shape = (LaneShape){other->rank + 1, {extent}};
    for (int axis = 0; axis < other->rank; axis++)
        shape->dims[axis + 1] = tape_chance(builder->tape, 50) ? other->dims[axis] : one;
}

ValueId generate_binary(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ValueId first = main_operand(builder, op, ANY_RANK);
    LaneShape full = shape_of(builder, first);
    LaneShape shape = draw_broadcast_shape(builder, &full);
    bool swapped = !builder->typical && tape_chance(tape, 30);
    if (builder->typical)
        shape =
            shape_part(&full, op == OP_ADD && full.rank > 0 ? full.rank - 1 : full.rank, full.rank);
    else if (tape_chance(tape, 12))
        enlarge(builder, &full, &shape);

    /* Any visible value is tried, and inference tells whether it broadcasts. */
    ValueId second = NO_VALUE;
    if (!builder->typical && tape_chance(tape, 30))
        second = builder->visible.items[tape_below(tape, (int)builder->visible.count)];
    if (second == NO_VALUE)
        second = new_operand(builder, builder_dtype(builder, first), &shape,
                             op == OP_DIV && !swapped ? ROLE_DIVISOR
                             : tape_chance(tape, 30)  ? ROLE_DATA
                                                      : ROLE_WEIGHT);
    return builder_emit(builder,
                        DRAFT(builder, op, swapped ? second : first, swapped ? first : second));
}

static ValueId bound_operand(Builder *builder, DType dtype, double value) {
    const DTypeInfo *info = dtype_info(dtype);
    Tensor bound = tensor_new(builder->arena, dtype, &(Shape){0});
    bool fits =
        dtype_is_float(dtype) || (value >= (double)info->lowest && value < (double)info->highest);
    tensor_set_real(&bound, 0, fits ? value : 0);
    return given_operand(builder, bound, false);
}

ValueId generate_clip(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ValueId input = main_operand(builder, op, ANY_RANK);
    BallCensus range = builder_range(builder, input);
    double span = range.greatest - range.least;
    /* Bounds taken from the values are sure to bind. */
    double low = range.least + span * tape_below(tape, 8) / 16;
    double high = range.greatest - span * tape_below(tape, 8) / 16;
    const double pairs[][2] = {{0, 6},   {low, high}, {0, high}, {-1, 1},
                               {low, 0}, {high, low}, {low, low}};
    const double *pair = pairs[builder->typical ? TAPE_WEIGHTED(tape, 5, 2, 2, 1)
                                                : TAPE_WEIGHTED(tape, 3, 10, 3, 2, 2, 1, 1)];
    DType dtype = builder_dtype(builder, input);
    ValueId min = tape_chance(tape, builder->typical ? 0 : 15)
                      ? NO_VALUE
                      : bound_operand(builder, dtype, pair[0]);
    ValueId max = tape_chance(tape, builder->typical ? 0 : 15)
                      ? NO_VALUE
                      : bound_operand(builder, dtype, pair[1]);
    return builder_emit(builder, DRAFT(builder, op, input, min, max));
}

ValueId generate_cast(Builder *builder, OpKind op) {
    Node node = DRAFT(builder, op, main_operand(builder, op, ANY_RANK));
    int weights[DTYPE_LIMIT];
    for (DType dtype = 0; dtype < DTYPE_LIMIT; dtype++)
        weights[dtype] = !dtype_in(dtype, builder->options->dtypes) ? 0
                         : dtype_is_float(dtype)                    ? 3
                                                                    : 1;
    node_set_int(&node, builder->arena, "to", tape_weighted(builder->tape, weights, DTYPE_LIMIT));
    return builder_emit(builder, node);
}
