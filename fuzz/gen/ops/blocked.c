#include "graph/ops/blocked.h"

#include "fuzz/gen/indices.h"
#include "fuzz/gen/steps.h"

static const int64_t block_sizes[] = {32, 16, 64, 128, 256};
static const int64_t widths[] = {4, 4, 4, 8, 8, 2};

static ValueId draw_bytes(Builder *builder, const LaneShape *shape) {
    return numbers_below(builder, DTYPE_UINT8, shape, extent_fixed(256));
}

/* A few tokens, or the single one of decoding, with rows of whole blocks or a partial last one. */
static LaneShape draw_tokens(Builder *builder, int rank) {
    static const int64_t depths[] = {32, 64, 16, 48, 33, 100, 128, 160, 257, 320, 576, 1056};
    LaneShape shape = {rank};
    for (int axis = 0; axis < rank - 1; axis++)
        shape.dims[axis] = draw_extent(builder, axis == rank - 2 ? 5 : 2, true);
    shape.dims[rank - 1] = extent_fixed(TAPE_PICK(builder->tape, depths));
    builder_allow(builder, 10 * shape.dims[rank - 1].at[0]);
    return shape;
}

ValueId generate_nbits(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ValueId input = main_operand(builder, op, (Need){1, 3, ROLE_DATA, draw_tokens});
    Node node = DRAFT(builder, op, input);
    LaneShape full = shape_of(builder, input);
    int64_t depth = extent_required(builder, &full.dims[full.rank - 1]);
    int64_t block = TAPE_PICK(tape, block_sizes);
    int64_t bits = TAPE_PICK(tape, widths);
    Extent columns = draw_extent(builder, depth > 128 ? 5 : 33, false);
    Extent blocks = extent_in_blocks(builder, extent_fixed(depth), block);
    node_set_int(&node, builder->arena, "K", depth);
    node_set_int(&node, builder->arena, "N", extent_required(builder, &columns));
    node_set_int(&node, builder->arena, "block_size", block);
    node_set_int(&node, builder->arena, "bits", bits);
    set_int(builder, &node, "accuracy_level", TAPE_WEIGHTED(tape, 8, 3, 1, 1, 4), 0);
    if (!builder->failed && depth <= 2048)
        builder_allow(builder, columns.at[0] * blocks.at[0] * block * bits / 8);
    set_input(builder, &node, 1,
              draw_bytes(builder, LANE_SHAPE(columns, blocks, extent_fixed(block * bits / 8))));
    draw_input(builder, &node, NBITS_SCALES, LANE_SHAPE(columns, blocks), ROLE_GAIN);
    enum { IMPLIED, PACKED, REAL };
    int zero_points = TAPE_WEIGHTED(tape, 4, 5, 1);
    if (zero_points == PACKED)
        set_input(
            builder, &node, NBITS_ZERO_POINTS,
            draw_bytes(builder, LANE_SHAPE(columns, extent_in_blocks(builder, blocks, 8 / bits))));
    else if (zero_points == REAL)
        draw_input(builder, &node, NBITS_ZERO_POINTS, LANE_SHAPE(columns, blocks), ROLE_POSITIVE);
    if (tape_chance(tape, 35))
        draw_input(builder, &node, NBITS_BIAS, LANE_SHAPE(columns), ROLE_WEIGHT);
    return builder_emit(builder, node);
}

ValueId generate_table(Builder *builder, OpKind op) {
    static const int64_t lengths[] = {16, 32, 48, 20, 64, 72};
    Tape *tape = builder->tape;
    DType dtype = start_apart(builder, op);
    DType levels = tape_chance(tape, 50)
                       ? draw_other_dtype(builder, op,
                                          op_operand_dtypes(op, 0, builder->model->opset) &
                                              op_dtypes(OP_CAST, builder->model->opset))
                       : DTYPE_UINT8;
    bool packs = levels == DTYPE_UINT8;
    int64_t bits = packs ? TAPE_PICK(tape, widths) : 4;
    int64_t block = block_sizes[tape_below(tape, 3)];
    LaneShape table = {2 + tape_chance(tape, 25)};
    int block_axis = table.rank - 1 - (packs ? 0 : tape_below(tape, table.rank));
    int gather_axis = packs ? 0 : tape_below(tape, table.rank);
    for (int axis = 0; axis < table.rank; axis++)
        table.dims[axis] =
            extent_fixed(axis == block_axis ? TAPE_PICK(tape, lengths) : 1 + tape_below(tape, 4));
    builder_allow(builder, 4 * extent_of_all(builder, &table).at[0]);
    LaneShape scales = table;
    scales.dims[block_axis] = extent_in_blocks(builder, table.dims[block_axis], block);
    LaneShape picks = {1 + tape_chance(tape, 40), {draw_extent(builder, 2, true), extent_fixed(2)}};
    IndexPlan plan = {shape_part(&table, gather_axis, gather_axis + 1), tape_chance(tape, 30)};
    table.dims[block_axis] =
        extent_in_blocks(builder, table.dims[block_axis], packs ? 8 / bits : 1);
    Node node = DRAFT(builder, op,
                      packs ? draw_bytes(builder, &table)
                            : new_operand(builder, levels, &table, ROLE_DATA));
    set_input(builder, &node, 1,
              index_operand(builder, draw_index_dtype(builder, op, 1), &picks, &plan));
    set_input(builder, &node, 2, new_operand(builder, dtype, &scales, ROLE_SCALE));
    scales.dims[block_axis] =
        extent_in_blocks(builder, scales.dims[block_axis], packs ? 8 / bits : 1);
    if (!dtype_is_float(levels) && tape_chance(tape, 60))
        set_input(builder, &node, 3,
                  packs ? draw_bytes(builder, &scales)
                        : new_operand(builder, levels, &scales, ROLE_DATA));
    set_int(builder, &node, "gather_axis", gather_axis, 0);
    set_int(builder, &node, "quantize_axis", block_axis, 1);
    set_int(builder, &node, "block_size", block, 128);
    set_int(builder, &node, "bits", bits, 4);
    return builder_emit(builder, node);
}

static void draw_layer(Builder *builder, Node *node, size_t position, LaneShape weights) {
    draw_input(builder, node, position, &weights, ROLE_GAIN);
    weights.rank--;
    if (tape_chance(builder->tape, 40))
        draw_input(builder, node, position + 1, &weights, ROLE_UNIT);
}

ValueId generate_experts(Builder *builder, OpKind op) {
    static const float alphas[] = {1.702F, 1};
    static const float betas[] = {1, 0};
    static const float limits[] = {7, 0.5F};
    Tape *tape = builder->tape;
    ValueId input = main_operand(builder, op, (Need){2, 3, ROLE_WEIGHT});
    Node node = DRAFT(builder, op, input);
    LaneShape full = shape_of(builder, input);
    LaneShape tokens = shape_part(&full, 0, full.rank - 1);
    Extent hidden = full.dims[full.rank - 1];
    Extent experts = extent_fixed(2 + tape_below(tape, 3));
    Extent units = extent_fixed(1 + tape_below(tape, 8));
    bool is_swiglu = draw_choice(builder, &node, "activation_type") == EXPERT_SWIGLU;
    int fusion = is_swiglu ? TAPE_WEIGHTED(tape, 1, 4, 1) : 0;
    set_int(builder, &node, "swiglu_fusion", fusion, 0);
    set_int(builder, &node, "k", 1 + tape_below(tape, (int)experts.at[0]), 1);
    draw_flag(builder, &node, "normalize_routing_weights", 50);
    if (is_swiglu) {
        DRAW_FLOAT(builder, &node, "activation_alpha", alphas);
        DRAW_FLOAT(builder, &node, "activation_beta", betas);
        DRAW_FLOAT(builder, &node, "swiglu_limit", limits);
    }
    draw_input(builder, &node, EXPERT_ROUTER, LANE_SHAPE(extent_of_all(builder, &tokens), experts),
               ROLE_WEIGHT);
    draw_layer(builder, &node, EXPERT_FIRST,
               *LANE_SHAPE(experts, extent_scaled(builder, units, fusion > 0 ? 2 : 1, 0), hidden));
    draw_layer(builder, &node, EXPERT_SECOND, *LANE_SHAPE(experts, hidden, units));
    if (is_swiglu ? fusion == 0 : tape_chance(tape, 15))
        draw_layer(builder, &node, EXPERT_THIRD, *LANE_SHAPE(experts, units, hidden));
    return builder_emit(builder, node);
}
