#include "graph/ops/fused.h"

#include "fuzz/gen/indices.h"
#include "fuzz/gen/ops/window.h"

ValueId generate_biased(Builder *builder, OpKind op) {
    ValueId input = main_operand(builder, op, (Need){1, MAX_RANK});
    Node node = DRAFT(builder, op, input);
    LaneShape full = shape_of(builder, input);
    if (op == OP_BIAS_GELU || tape_chance(builder->tape, 60))
        draw_input(builder, &node, 1, LANE_SHAPE(full.dims[full.rank - 1]), ROLE_WEIGHT);
    return builder_emit(builder, node);
}

/* Turns the shape in which a factor is multiplied into that in which it is given, or back. */
static LaneShape arrange_factor(const LaneShape *shape, bool transposed, bool rotated, bool back) {
    int order[MAX_RANK] = {0};
    int rank = shape->rank;
    for (int axis = 0; axis < rank; axis++)
        order[axis] = rotated && axis < rank - 1 ? (axis + 1) % (rank - 1) : axis;
    if (transposed) {
        order[rank - 1] = order[rank - 2];
        order[rank - 2] = rank - 1;
    }
    LaneShape arranged = {rank};
    for (int axis = 0; axis < rank; axis++)
        arranged.dims[back ? axis : order[axis]] = shape->dims[back ? order[axis] : axis];
    return arranged;
}

ValueId generate_fused_matmul(Builder *builder, OpKind op) {
    static const float factors[] = {0.5F, 0.125F, 2, -1};
    ValueId input = main_operand(builder, op, (Need){2, MAX_RANK});
    Node node = DRAFT(builder, op, input);
    LaneShape given = shape_of(builder, input);
    bool transposed[] = {draw_flag(builder, &node, "transA", 35),
                         draw_flag(builder, &node, "transB", 45)};
    bool rotated[] = {draw_flag(builder, &node, "transBatchA", given.rank > 2 ? 25 : 0),
                      draw_flag(builder, &node, "transBatchB", given.rank > 2 ? 25 : 0)};
    LaneShape left = arrange_factor(&given, transposed[0], rotated[0], true);
    LaneShape right = shape_part(&left, 0, left.rank - 2);
    if (!rotated[0] && !rotated[1])
        right = draw_broadcast_shape(builder, &right);
    right.dims[right.rank++] = left.dims[left.rank - 1];
    right.dims[right.rank++] = draw_free_extent(builder, &left, left.rank - 1);
    right = arrange_factor(&right, transposed[1], rotated[1], false);
    draw_input(builder, &node, 1, &right, ROLE_WEIGHT);
    DRAW_FLOAT(builder, &node, "alpha", factors);
    return builder_emit(builder, node);
}

/* Sets an activation, which is never the empty default. Returns how many coefficients it takes. */
static int draw_activation(Builder *builder, Node *node) {
    const Choice *choices = op_attribute(node->op, "activation")->choices;
    int count = 1;
    while (choices[count + 1].name)
        count++;
    int choice = 1 + tape_below(builder->tape, count);
    set_choice(builder, node, "activation", choice);
    int coefficients = 0;
    for (const AttributeSpec *spec = op_schema(op_named(choices[choice].name))->attributes;
         spec && spec->name; spec++)
        coefficients++;
    return coefficients;
}

static const float first_coefficients[] = {0.1F, 0.2F, 0.5F, 1};
static const float second_coefficients[] = {1.5F, 1, 6};

ValueId generate_fused_gemm(Builder *builder, OpKind op) {
    Node node = draft_gemm(builder, op);
    int coefficients = draw_activation(builder, &node);
    if (coefficients > 0)
        node_set_float(&node, builder->arena, "activation_alpha",
                       TAPE_PICK(builder->tape, first_coefficients));
    if (coefficients > 1)
        node_set_float(&node, builder->arena,
                       fused_activation(&node).op == OP_SELU ? "activation_gamma"
                                                             : "activation_beta",
                       TAPE_PICK(builder->tape, second_coefficients));
    return builder_emit(builder, node);
}

ValueId generate_fused_conv(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ConvDraft draft = draft_conv(builder, op);
    Node *node = &draft.node;
    draw_input(builder, node, 1, &draft.weights, ROLE_WEIGHT);
    if (tape_chance(tape, 55))
        draw_input(builder, node, 2, &draft.features, ROLE_WEIGHT);
    LaneShape input = shape_of(builder, node_input(node, 0));
    LaneShape output = placed_shape(builder, &draft.placement, &input);
    output.dims[1] = draft.features.dims[0];
    for (int axis = 2; axis < output.rank; axis++)
        builder->failed |= extent_least(builder, &output.dims[axis]) <= 0;
    if (!builder->failed && tape_chance(tape, 35))
        draw_input(builder, node, 3, &output, ROLE_DATA);
    Tensor list =
        tensor_new(builder->arena, DTYPE_FLOAT32, &(Shape){1, {draw_activation(builder, node)}});
    for (int64_t i = 0; i < tensor_count(&list); i++)
        tensor_set_real(&list, i,
                        i == 0 ? TAPE_PICK(tape, first_coefficients)
                               : TAPE_PICK(tape, second_coefficients));
    if (tensor_count(&list) > 0)
        node_set_tensor(node, builder->arena, "activation_params", ATTRIBUTE_FLOATS, list);
    return builder_emit(builder, *node);
}

/* Its statistics are left out: they are for training, and its kernels do not write them. */
ValueId generate_skip_norm(Builder *builder, OpKind op) {
    enum { SUM_OUTPUT = 3 };
    Tape *tape = builder->tape;
    ValueId input = main_operand(builder, op, (Need){2, 3, ROLE_SAMPLE});
    LaneShape full = shape_of(builder, input);
    LaneShape skip = full;
    if (full.rank == 3 && tape_chance(tape, 25)) {
        skip.dims[0] = extent_fixed(1);
        skip = shape_part(&skip, tape_below(tape, 2), 3);
    }
    Node node = DRAFT(builder, op, input,
                      any_operand(builder, builder_dtype(builder, input), &skip, ROLE_DATA));
    for (size_t position = 2; op_operand(op, position); position++)
        if (position == 2 || tape_chance(tape, 55))
            draw_input(builder, &node, position, LANE_SHAPE(full.dims[full.rank - 1]), ROLE_WEIGHT);
    draw_precision(builder, &node);
    builder_add_output(builder, &node);
    if (tape_chance(tape, 40))
        add_output_at(builder, &node, SUM_OUTPUT);
    return builder_emit(builder, node);
}

static void draw_table(Builder *builder, Node *node, size_t position, DType dtype, Extent rows,
                       Extent hidden) {
    set_input(builder, node, position,
              new_operand(builder, dtype, LANE_SHAPE(rows, hidden), ROLE_WEIGHT));
}

ValueId generate_embed_norm(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    DType dtype = start_apart(builder, op);
    LaneShape tokens = {2, {draw_extent(builder, 3, true)}};
    tokens.dims[1] = draw_extent(builder, 6, true);
    Extent hidden = extent_scaled(builder, draw_extent(builder, 12, false), 1, 1);
    Extent words = extent_fixed(2 + tape_below(tape, 9));
    Extent positions = extent_fixed(tokens.dims[1].at[LANE_MAX] + tape_below(tape, 3));
    Node node = DRAFT(builder, op, numbers_below(builder, DTYPE_INT32, &tokens, words));
    draw_table(builder, &node, EMBED_WORDS, dtype, words, hidden);
    draw_table(builder, &node, EMBED_POSITIONS, dtype, positions, hidden);
    if (tape_chance(tape, 60)) {
        set_input(builder, &node, EMBED_SEGMENT_IDS,
                  numbers_below(builder, DTYPE_INT32, &tokens, extent_fixed(2)));
        draw_table(builder, &node, EMBED_SEGMENTS, dtype, extent_fixed(2), hidden);
    }
    draw_input(builder, &node, EMBED_SCALE, LANE_SHAPE(hidden), ROLE_WEIGHT);
    draw_input(builder, &node, EMBED_SHIFT, LANE_SHAPE(hidden), ROLE_WEIGHT);
    bool has_mask = tape_chance(tape, 50);
    if (has_mask)
        set_input(builder, &node, EMBED_MASK,
                  padding_flags(builder, tokens.dims[0], tokens.dims[1]));
    if (tape_chance(tape, 30))
        tokens.dims[0] = extent_fixed(1);
    if (tape_chance(tape, 35))
        set_input(builder, &node, EMBED_POSITION_IDS,
                  numbers_below(builder, DTYPE_INT32, &tokens, positions));
    draw_precision(builder, &node);
    builder_add_output(builder, &node);
    if (has_mask)
        builder_add_output(builder, &node);
    if (tape_chance(tape, 30))
        add_output_at(builder, &node, 2);
    return builder_emit(builder, node);
}

ValueId generate_fused_group_norm(Builder *builder, OpKind op) {
    ValueId input = main_operand(builder, op, (Need){4, 4, ROLE_SAMPLE});
    Node node = DRAFT(builder, op, input);
    bool channels_last = !tape_chance(builder->tape, 35);
    set_int(builder, &node, "channels_last", channels_last, 1);
    Extent channels = shape_of(builder, input).dims[channels_last ? 3 : 1];
    node_set_int(&node, builder->arena, "groups", draw_divisor(builder, &channels, 32));
    draw_flag(builder, &node, "activation", 50);
    DType dtype = tape_chance(builder->tape, 50) ? DTYPE_FLOAT32 : builder_dtype(builder, input);
    for (size_t position = 1; position <= 2; position++)
        set_input(builder, &node, position,
                  new_operand(builder, dtype, LANE_SHAPE(channels), ROLE_WEIGHT));
    draw_precision(builder, &node);
    return builder_emit(builder, node);
}
