#include "fuzz/gen/steps.h"

static void draw_precision(Builder *builder, Node *node) {
    static const float epsilons[] = {1e-5F, 1e-6F, 1e-3F, 1e-2F, 1e-12F, 1};
    if (tape_chance(builder->tape, 40))
        node_set_float(node, builder->arena, "epsilon", TAPE_PICK(builder->tape, epsilons));
    if (node->op != OP_INSTANCE_NORM && tape_chance(builder->tape, 10))
        node_set_int(node, builder->arena, "stash_type", DTYPE_FLOAT32);
}

/* Any number that divides the channels in every lane. */
static int64_t draw_groups(Builder *builder, const Extent *channels) {
    enum { MOST_DIVISORS = 32, MOST_GROUPS = 1024 };
    int64_t divisors[MOST_DIVISORS] = {1};
    int count = 1;
    for (int64_t groups = 2;
         groups <= channels->at[LANE_MAX] && groups <= MOST_GROUPS && count < MOST_DIVISORS;
         groups++) {
        bool divides = true;
        for (int lane = 0; divides && lane < builder->lanes; lane++)
            divides = channels->at[lane] % groups == 0;
        if (divides)
            divisors[count++] = groups;
    }
    return divisors[tape_below(builder->tape, count)];
}

ValueId generate_channel_norm(Builder *builder, OpKind op) {
    /* The text gives InstanceNormalization at least one axis after the channels, and the function
     * body of GroupNormalization works without. */
    ValueId input = main_operand(builder, op, (Need){op == OP_GROUP_NORM ? 2 : 3, MAX_RANK});
    DType dtype = builder_dtype(builder, input);
    LaneShape full = shape_of(builder, input);
    LaneShape channels = shape_part(&full, 1, 2);
    ValueId scale = new_operand(builder, dtype, &channels, ROLE_WEIGHT);
    Node node =
        DRAFT(builder, op, input, scale, new_operand(builder, dtype, &channels, ROLE_WEIGHT));
    if (op == OP_GROUP_NORM)
        node_set_int(&node, builder->arena, "num_groups", draw_groups(builder, &channels.dims[0]));
    draw_precision(builder, &node);
    return builder_emit(builder, node);
}

ValueId generate_layer_norm(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ValueId input = main_operand(builder, op, (Need){1, MAX_RANK});
    DType dtype = builder_dtype(builder, input);
    LaneShape full = shape_of(builder, input);
    int axis =
        !builder->typical && tape_chance(tape, 55) ? tape_below(tape, full.rank) : full.rank - 1;
    LaneShape shape = !builder->typical && tape_chance(tape, 20)
                          ? draw_broadcast_shape(builder, &full)
                          : shape_part(&full, axis, full.rank);
    ValueId scale = new_operand(builder, dtype, &shape, ROLE_WEIGHT);
    if (!builder->typical && tape_chance(tape, 8))
        shape = draw_broadcast_shape(builder, &full);
    Node node =
        DRAFT(builder, op, input, scale,
              tape_chance(tape, 70) ? new_operand(builder, dtype, &shape, ROLE_WEIGHT) : NO_VALUE);
    if (axis != full.rank - 1 || tape_chance(tape, 30))
        node_set_int(&node, builder->arena, "axis", draw_axis_spelling(builder, axis, full.rank));
    draw_precision(builder, &node);

    enum { ONLY_Y, WITH_MEAN, WITH_BOTH, SKIPPING_MEAN };
    int outputs = dtype_in(DTYPE_FLOAT32, builder->options->dtypes)
                      ? TAPE_WEIGHTED(tape, 16, 1, 2, 1)
                      : ONLY_Y;
    builder_add_output(builder, &node);
    if (outputs == SKIPPING_MEAN)
        LIST_PUSH(builder->arena, node.outputs, NO_VALUE);
    else if (outputs != ONLY_Y)
        builder_add_output(builder, &node);
    if (outputs >= WITH_BOTH)
        builder_add_output(builder, &node);
    return builder_emit(builder, node);
}
