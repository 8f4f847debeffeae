#include "fuzz/gen/steps.h"

static DType draw_own_dtype(Builder *builder, OpKind op) {
    builder->failed |= builder->focus != NO_VALUE && op == OP_RANGE;
    return draw_dtype(builder, op_generated_dtypes(builder->options, op, builder->model->opset));
}

ValueId generate_range(Builder *builder, OpKind op) {
    /* The whole numbers come first, for integers. */
    static const double starts[] = {0, 1, -3, 10, 100, 0.5, -0.7};
    static const double deltas[] = {1, 2, -1, 3, -4, 0.5, 0.1, -0.25};
    Tape *tape = builder->tape;
    DType dtype = draw_own_dtype(builder, op);
    bool whole = !dtype_is_float(dtype);
    double start = starts[tape_below(tape, whole ? 5 : COUNT_OF(starts))];
    double delta = deltas[tape_below(tape, whole ? 5 : COUNT_OF(deltas))];
    if (dtype_in(dtype, DTYPES_INDEX) && tape_chance(tape, 15))
        start += dtype == DTYPE_INT32 ? 0x1p24 : 0x1p40;
    Extent length = draw_extent(builder, builder->features.element_limit / 2, true);
    double short_by = tape_chance(tape, 40) ? (whole ? trunc(delta / 2) : delta / 2) : 0;
    Tensor limits[MAX_LANES] = {0};
    for (int lane = 0; lane < builder->lanes; lane++) {
        /* A profile's values rise from min to max, so a falling range has one length. */
        limits[lane] = tensor_new(builder->arena, dtype, &(Shape){0});
        tensor_set_real(&limits[lane], 0,
                        start + delta * (double)length.at[delta > 0 ? lane : FIRST_RUN_LANE] -
                            short_by);
    }
    ValueId first = scalar_operand(builder, dtype, start, true);
    ValueId limit = extent_is_fixed(builder, &length) ? given_operand(builder, limits[0], true)
                                                      : builder_input(builder, limits);
    Node node = DRAFT(builder, op, first, limit, scalar_operand(builder, dtype, delta, true));
    set_int(builder, &node, "stash_type", DTYPE_FLOAT32, DTYPE_FLOAT32);
    return builder_emit(builder, node);
}

ValueId generate_constant_of_shape(Builder *builder, OpKind op) {
    DType dtype = draw_own_dtype(builder, op);
    ValueId related =
        builder->visible.count > 0 ? builder->visible.items[builder->visible.count - 1] : NO_VALUE;
    LaneShape shape = related != NO_VALUE && !tape_chance(builder->tape, 25)
                          ? shape_of(builder, related)
                          : draw_shape(builder, (1 + tape_below(builder->tape, 5)) % 5);
    Node node = DRAFT(builder, op, shape_operand(builder, &shape, related));
    Tensor value = tensor_new(builder->arena, dtype, &(Shape){1, {1}});
    Fill fill = draw_fill(builder, dtype, ROLE_DATA);
    fill_tensor(&fill, 0, &value);
    if (dtype != DTYPE_FLOAT32 || tape_chance(builder->tape, 80))
        node_set_tensor(&node, builder->arena, "value", ATTRIBUTE_TENSOR, value);
    return builder_emit(builder, node);
}

ValueId generate_eye_like(Builder *builder, OpKind op) {
    ValueId input = main_operand(builder, op, (Need){2, 2});
    Node node = DRAFT(builder, op, input);
    set_int(builder, &node, "k", (tape_below(builder->tape, 9) + 4) % 9 - 4, 0);
    if (tape_chance(builder->tape, 40))
        node_set_int(&node, builder->arena, "dtype",
                     draw_other_dtype(builder, op, op_dtypes(op, builder->model->opset)));
    return builder_emit(builder, node);
}
