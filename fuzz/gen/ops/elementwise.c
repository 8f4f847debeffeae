#include "fuzz/gen/steps.h"

/* Draws every attribute that the schema has. */
static ValueId emit_with_attributes(Builder *builder, Node node) {
    static const float coefficients[] = {1, 0.5F, 2, 0.1F, 0.2F, 1.0F / 6, 1.702F, 3, -0.5F, 0};
    for (const AttributeSpec *spec = op_schema(node.op)->attributes; spec && spec->name; spec++) {
        if (spec->type == ATTRIBUTE_FLOAT)
            DRAW_FLOAT(builder, &node, spec->name, coefficients);
        else if (spec->type == ATTRIBUTE_STRING)
            draw_choice(builder, &node, spec->name);
        else if (!spec->names_type && tape_chance(builder->tape, 50) &&
                 has_attribute(builder, &node, spec->name))
            node_set_int(&node, builder->arena, spec->name, tape_below(builder->tape, 2));
    }
    return builder_emit(builder, node);
}

ValueId generate_unary(Builder *builder, OpKind op) {
    return emit_with_attributes(
        builder, DRAFT(builder, op, main_operand(builder, op, (Need){0, MAX_RANK, op_role(op)})));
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

/* An operand that broadcasts with `first`. Any visible value is tried, and inference tells whether
 * it fits. */
static ValueId draw_partner(Builder *builder, OpKind op, ValueId first, DType dtype, Role role) {
    Tape *tape = builder->tape;
    LaneShape full = shape_of(builder, first);
    LaneShape shape = draw_broadcast_shape(builder, &full);
    if (builder->typical)
        shape =
            shape_part(&full, op == OP_ADD && full.rank > 0 ? full.rank - 1 : full.rank, full.rank);
    else if (tape_chance(tape, 12))
        enlarge(builder, &full, &shape);
    if (builder->model->opset < 8 && op_operand(op, 0)->flags & OPERAND_VARIADIC)
        shape = full;
    if (!builder->typical && tape_chance(tape, 35) && builder->visible.count > 0) {
        ValueId visible = builder->visible.items[tape_below(tape, (int)builder->visible.count)];
        if (builder_dtype(builder, visible) == dtype)
            return visible;
    }
    return new_operand(builder, dtype, &shape,
                       role != ROLE_DATA       ? role
                       : tape_chance(tape, 30) ? ROLE_DATA
                                               : ROLE_WEIGHT);
}

static Node draft_binary(Builder *builder, OpKind op) {
    ValueId first = main_operand(builder, op, ANY_RANK);
    bool swapped = !builder->typical && tape_chance(builder->tape, 30);
    ValueId second = draw_partner(builder, op, first, builder_dtype(builder, first),
                                  swapped ? ROLE_DATA : op_role(op));
    return DRAFT(builder, op, swapped ? second : first, swapped ? first : second);
}

ValueId generate_binary(Builder *builder, OpKind op) {
    return emit_with_attributes(builder, draft_binary(builder, op));
}

ValueId generate_mod(Builder *builder, OpKind op) {
    Node node = draft_binary(builder, op);
    /* From opset 13, the text keeps fmod=1 for floats. */
    bool truncates = dtype_is_float(builder_dtype(builder, node.inputs.items[0])) ||
                     (builder->model->opset < 13 && tape_chance(builder->tape, 40));
    set_int(builder, &node, "fmod", truncates, 0);
    return builder_emit(builder, node);
}

ValueId generate_pow(Builder *builder, OpKind op) {
    /* The whole numbers come first, for integers and for negative bases. */
    static const double exponents[] = {2, 3, 1, 0, 4, -1, -2, 0.5, -0.5, 1.5};
    enum { NATURAL = 5, WHOLE = 7 };
    Tape *tape = builder->tape;
    ValueId given = main_operand(
        builder, op, (Need){0, MAX_RANK, tape_chance(tape, 30) ? ROLE_POSITIVE : ROLE_DATA});
    DType own = builder_dtype(builder, given);
    DType dtype =
        builder->model->opset >= 12 && tape_chance(tape, 25)
            ? draw_other_dtype(builder, op, op_operand_dtypes(op, 1, builder->model->opset))
            : own;
    if (!builder->typical && tape_chance(tape, 10))
        return builder_emit(
            builder, DRAFT(builder, op, draw_partner(builder, op, given, own, ROLE_SCALE), given));
    int choices = !dtype_is_float(own) ? NATURAL
                  : builder_range(builder, given).least < 0 && !builder->features.special_values
                      ? WHOLE
                      : (int)COUNT_OF(exponents);
    ValueId exponent =
        !builder->typical && tape_chance(tape, 35)
            ? draw_partner(builder, op, given, dtype, ROLE_SMALL)
            : scalar_operand(builder, dtype,
                             exponents[builder->typical ? 0 : tape_below(tape, choices)], false);
    return builder_emit(builder, DRAFT(builder, op, given, exponent));
}

ValueId generate_variadic(Builder *builder, OpKind op) {
    enum { MOST_OPERANDS = 4 };
    ValueId first = main_operand(builder, op, ANY_RANK);
    int count = builder->typical ? 2 : 1 + TAPE_WEIGHTED(builder->tape, 1, 12, 5, 2);
    int main_position = tape_below(builder->tape, count);
    ValueId operands[MOST_OPERANDS];
    for (int i = 0; i < count; i++)
        operands[i] = i == main_position ? first
                                         : draw_partner(builder, op, first,
                                                        builder_dtype(builder, first), ROLE_DATA);
    return builder_emit(builder, builder_draft(builder, op, operands, (size_t)count));
}

ValueId generate_prelu(Builder *builder, OpKind op) {
    ValueId input = main_operand(builder, op, ANY_RANK);
    LaneShape full = shape_of(builder, input);
    LaneShape shape = draw_broadcast_shape(builder, &full);
    if (full.rank > 2 && (builder->typical || tape_chance(builder->tape, 30))) {
        shape = shape_part(&full, 1, full.rank);
        for (int axis = 1; axis < shape.rank; axis++)
            shape.dims[axis] = extent_fixed(1);
    }
    return builder_emit(
        builder, DRAFT(builder, op, input,
                       any_operand(builder, builder_dtype(builder, input), &shape, ROLE_WEIGHT)));
}

ValueId generate_where(Builder *builder, OpKind op) {
    ValueId given = main_operand(builder, op, ANY_RANK);
    LaneShape full = shape_of(builder, given);
    /* A bool is taken as the condition, and the data as what that was computed from, if it can be.
     */
    bool is_condition =
        builder_dtype(builder, given) == DTYPE_BOOL && !tape_chance(builder->tape, 15);
    ValueId condition = is_condition ? given : find_operand(builder, DTYPE_BOOL, &full);
    if (condition == NO_VALUE)
        condition = draw_partner(builder, op, given, DTYPE_BOOL, ROLE_DATA);
    if (is_condition)
        given = any_operand(
            builder,
            draw_dtype(builder, op_generated_dtypes(builder->options, op, builder->model->opset)),
            &full, ROLE_DATA);
    ValueId other = draw_partner(builder, op, given, builder_dtype(builder, given), ROLE_DATA);
    bool swapped = tape_chance(builder->tape, 50);
    return builder_emit(
        builder, DRAFT(builder, op, condition, swapped ? other : given, swapped ? given : other));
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
    Node node = DRAFT(builder, op, input);
    for (size_t position = 1; position <= 2; position++) {
        if (tape_chance(tape, builder->typical ? 0 : 15))
            continue;
        if (builder->model->opset < 11)
            node_set_float(&node, builder->arena, op_operand(op, position)->name,
                           (float)pair[position - 1]);
        else
            set_input(
                builder, &node, position,
                scalar_operand(builder, builder_dtype(builder, input), pair[position - 1], false));
    }
    return builder_emit(builder, node);
}

ValueId generate_cast(Builder *builder, OpKind op) {
    Node node = DRAFT(builder, op, main_operand(builder, op, ANY_RANK));
    DType to = draw_other_dtype(builder, op, op_dtypes(op, builder->model->opset));
    if (op == OP_CAST) {
        node_set_int(&node, builder->arena, "to", to);
    } else {
        LaneShape shape = {tape_below(builder->tape, 2), {extent_fixed(2)}};
        set_input(builder, &node, 1, any_operand(builder, to, &shape, ROLE_WEIGHT));
    }
    return tape_chance(builder->tape, dtype_in(to, DTYPES_SMALL_FLOAT) ? 100 : 10)
               ? emit_with_attributes(builder, node)
               : builder_emit(builder, node);
}

ValueId generate_bit_cast(Builder *builder, OpKind op) {
    ValueId input = main_operand(builder, op, ANY_RANK);
    Node node = DRAFT(builder, op, input);
    DTypeSet as_wide = 0;
    for (DType dtype = 0; dtype < DTYPE_LIMIT; dtype++)
        if (dtype_bits(dtype) == dtype_bits(builder_dtype(builder, input)))
            as_wide |= DTYPE_BIT(dtype);
    node_set_int(&node, builder->arena, "to",
                 draw_other_dtype(builder, op, as_wide & op_dtypes(op, builder->model->opset)));
    return builder_emit(builder, node);
}

ValueId generate_gated(Builder *builder, OpKind op) {
    ValueId gate = main_operand(builder, op, ANY_RANK);
    LaneShape shape = shape_of(builder, gate);
    return emit_with_attributes(
        builder, DRAFT(builder, op, gate,
                       any_operand(builder, builder_dtype(builder, gate), &shape, ROLE_DATA)));
}
