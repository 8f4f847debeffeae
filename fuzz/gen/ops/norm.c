#include "fuzz/gen/steps.h"

void draw_precision(Builder *builder, Node *node) {
    static const float epsilons[] = {1e-5F, 1e-6F, 1e-3F, 1e-2F, 1e-12F, 1};
    if (tape_chance(builder->tape, 40))
        node_set_float(node, builder->arena, "epsilon", TAPE_PICK(builder->tape, epsilons));
    /* LayerNormalization's statistics cannot be float64. */
    if (has_attribute(builder, node, "stash_type") && tape_chance(builder->tape, 12))
        node_set_int(node, builder->arena, "stash_type",
                     node->op != OP_LAYER_NORM &&
                             builder_dtype(builder, node->inputs.items[0]) == DTYPE_FLOAT64
                         ? DTYPE_FLOAT64
                         : DTYPE_FLOAT32);
}

ValueId generate_channel_norm(Builder *builder, OpKind op) {
    /* The text gives InstanceNormalization at least one axis after the channels, and the function
     * body of GroupNormalization works without. */
    ValueId input =
        main_operand(builder, op, (Need){op == OP_GROUP_NORM ? 2 : 3, MAX_RANK, ROLE_SAMPLE});
    DType dtype = builder_dtype(builder, input);
    LaneShape full = shape_of(builder, input);
    LaneShape channels = shape_part(&full, 1, 2);
    ValueId scale = new_operand(builder, dtype, &channels, ROLE_WEIGHT);
    Node node =
        DRAFT(builder, op, input, scale, new_operand(builder, dtype, &channels, ROLE_WEIGHT));
    if (op == OP_GROUP_NORM)
        node_set_int(&node, builder->arena, "num_groups",
                     draw_divisor(builder, &channels.dims[0], 1024));
    draw_precision(builder, &node);
    return builder_emit(builder, node);
}

ValueId generate_layer_norm(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ValueId input = main_operand(builder, op, (Need){1, MAX_RANK, ROLE_SAMPLE});
    DType dtype = builder_dtype(builder, input);
    LaneShape full = shape_of(builder, input);
    bool varies_axis = !builder->typical && signature_takes(&builder->options->signature, "axis");
    int axis = varies_axis && tape_chance(tape, 55) ? tape_below(tape, full.rank) : full.rank - 1;
    LaneShape shape = shape_part(&full, axis, full.rank);
    /* RMSNormalization's scale is only said to broadcast to the normalized axes. */
    if (!builder->typical && op != OP_SIMPLIFIED_NORM && tape_chance(tape, 20))
        shape = draw_broadcast_shape(builder, op == OP_LAYER_NORM ? &full : &shape);
    ValueId scale = new_operand(builder, dtype, &shape, ROLE_WEIGHT);
    if (!builder->typical && tape_chance(tape, 8))
        shape = draw_broadcast_shape(builder, &full);
    Node node = DRAFT(builder, op, input, scale,
                      op == OP_LAYER_NORM && tape_chance(tape, 70)
                          ? new_operand(builder, dtype, &shape, ROLE_WEIGHT)
                          : NO_VALUE);
    if (axis != full.rank - 1 || tape_chance(tape, 30))
        node_set_int(&node, builder->arena, "axis", draw_axis_spelling(builder, axis, full.rank));
    draw_precision(builder, &node);

    enum { ONLY_Y, WITH_MEAN, WITH_BOTH, SKIPPING_MEAN };
    int outputs = op == OP_LAYER_NORM && dtype_in(DTYPE_FLOAT32, builder->options->dtypes)
                      ? TAPE_WEIGHTED(tape, 16, 1, 2, 1)
                      : ONLY_Y;
    builder_add_output(builder, &node);
    if (outputs == WITH_MEAN || outputs == WITH_BOTH)
        builder_add_output(builder, &node);
    if (outputs >= WITH_BOTH)
        add_output_at(builder, &node, 2);
    return builder_emit(builder, node);
}

ValueId generate_batch_norm(Builder *builder, OpKind op) {
    static const float momenta[] = {0.9F, 0.99F, 0.5F, 0, 1};
    Tape *tape = builder->tape;
    ValueId input = main_operand(builder, op, (Need){builder->typical ? 2 : 1, MAX_RANK});
    Node node = DRAFT(builder, op, input);
    LaneShape full = shape_of(builder, input);
    DType dtype = builder_dtype(builder, input);
    bool per_element =
        has_attribute(builder, &node, "spatial") && full.rank > 1 && tape_chance(tape, 25);
    set_int(builder, &node, "spatial", !per_element, 1);
    LaneShape shape = full.rank == 1 ? (LaneShape){1, {extent_fixed(1)}}
                                     : shape_part(&full, 1, per_element ? full.rank : 2);
    /* Half-precision models often keep these in float32. */
    DType wide = dtype_in(dtype, DTYPES_HALF) && tape_chance(tape, 30) ? DTYPE_FLOAT32 : dtype;
    for (size_t position = 1; position <= 4; position++)
        set_input(builder, &node, position,
                  new_operand(builder,
                              builder->model->opset >= (position <= 2 ? 15 : 14) ? wide : dtype,
                              &shape, position == 4 ? ROLE_POSITIVE : ROLE_WEIGHT));
    draw_precision(builder, &node);
    DRAW_FLOAT(builder, &node, "momentum", momenta);
    for (int outputs = draw_flag(builder, &node, "training_mode", 12) ? 3 : 1; outputs > 0;
         outputs--)
        builder_add_output(builder, &node);
    return builder_emit(builder, node);
}

ValueId generate_lp_norm(Builder *builder, OpKind op) {
    ValueId input = main_operand(builder, op, (Need){1, MAX_RANK});
    Node node = DRAFT(builder, op, input);
    int rank = rank_of(builder, input);
    set_axis(builder, &node, rank - 1 - tape_below(builder->tape, rank), rank, -1);
    set_int(builder, &node, "p", 2 - tape_chance(builder->tape, 45), 2);
    return builder_emit(builder, node);
}

/* Two elements at least along the last axis, so that there is a spread to divide by. */
static LaneShape draw_spread(Builder *builder, int rank) {
    LaneShape shape = draw_shape(builder, rank);
    shape.dims[rank - 1] = extent_scaled(builder, shape.dims[rank - 1], 1, 1);
    return shape;
}

ValueId generate_mean_variance_norm(Builder *builder, OpKind op) {
    ValueId input = main_operand(builder, op, (Need){1, MAX_RANK, ROLE_SAMPLE, draw_spread});
    Node node = DRAFT(builder, op, input);
    int rank = rank_of(builder, input);
    int axes[MAX_RANK];
    int64_t spelled[MAX_RANK];
    int count = draw_some_axes(builder, rank, 1, axes);
    for (int i = 0; i < count; i++)
        spelled[i] = draw_axis_spelling(builder, axes[i], rank);
    /* From opset 13, ONNX's checker cannot expand the node without this. */
    if (rank < 4 || builder->model->opset >= 13 || tape_chance(builder->tape, 60))
        node_set_ints(&node, builder->arena, "axes", spelled, count);
    return builder_emit(builder, node);
}

ValueId generate_lrn(Builder *builder, OpKind op) {
    static const float alphas[] = {1e-4F, 2e-3F, 0.1F, 1};
    static const float betas[] = {0.75F, 0.5F, 1, 0.3F};
    static const float biases[] = {1, 2, 0.5F};
    ValueId input = main_operand(builder, op, (Need){3, MAX_RANK});
    Node node = DRAFT(builder, op, input);
    node_set_int(&node, builder->arena, "size",
                 1 + TAPE_WEIGHTED(builder->tape, 2, 1, 6, 1, 4, 0, 1));
    DRAW_FLOAT(builder, &node, "alpha", alphas);
    DRAW_FLOAT(builder, &node, "beta", betas);
    DRAW_FLOAT(builder, &node, "bias", biases);
    return builder_emit(builder, node);
}

/* Training is generated only with a ratio of 0, since any other is random. */
ValueId generate_dropout(Builder *builder, OpKind op) {
    static const float ratios[] = {0.5F, 0.1F, 0, 0.9F};
    Tape *tape = builder->tape;
    ValueId input = main_operand(builder, op, (Need){0, MAX_RANK});
    Node node = DRAFT(builder, op, input);
    DRAW_FLOAT(builder, &node, "ratio", ratios);
    builder_add_output(builder, &node);
    if (builder->model->opset < 12)
        return builder_emit(builder, node);
    bool trains = tape_chance(tape, 15);
    if (trains || tape_chance(tape, 60))
        set_input(builder, &node, 1,
                  scalar_operand(builder,
                                 draw_other_dtype(builder, op,
                                                  op_operand_dtypes(op, 1, builder->model->opset)),
                                 trains ? 0 : TAPE_PICK(tape, ratios), false));
    if (trains || tape_chance(tape, 40))
        set_input(builder, &node, 2, scalar_operand(builder, DTYPE_BOOL, trains, false));
    if (tape_chance(tape, 20))
        node_set_int(&node, builder->arena, "seed", tape_below(tape, 100));
    if (tape_chance(tape, 30))
        builder_add_output(builder, &node);
    return builder_emit(builder, node);
}
