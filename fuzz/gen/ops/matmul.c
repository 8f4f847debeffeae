#include "fuzz/gen/indices.h"
#include "fuzz/gen/steps.h"

Extent draw_free_extent(Builder *builder, const LaneShape *given, int depth_axis) {
    LaneShape depth = shape_part(given, depth_axis, depth_axis + 1);
    LaneShape rest = *given;
    rest.dims[depth_axis] = extent_fixed(1);
    int64_t operand_room = shape_room(builder, &depth);
    int64_t product_room = shape_room(builder, &rest);
    return draw_extent(builder, operand_room < product_room ? operand_room : product_room,
                       !builder->typical);
}

ValueId generate_matmul(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ValueId given = main_operand(builder, op, (Need){builder->typical ? 2 : 1, MAX_RANK});
    LaneShape full = shape_of(builder, given);
    bool on_right = !builder->typical && tape_chance(tape, 25);
    int depth_axis = on_right && full.rank > 1 ? full.rank - 2 : full.rank - 1;
    enum { MATRIX, BATCHED, OWN_BATCH, VECTOR };
    int kind = builder->typical ? MATRIX : TAPE_WEIGHTED(tape, 5, 4, 1, 1);
    LaneShape shape = {0};
    if (kind == BATCHED) {
        LaneShape batch = shape_part(&full, 0, full.rank - 2);
        shape = draw_broadcast_shape(builder, &batch);
    } else if (kind == OWN_BATCH && full.rank <= 2) {
        shape.dims[shape.rank++] = draw_extent(builder, 4, true);
    }
    Extent free = draw_free_extent(builder, &full, depth_axis);
    if (kind != VECTOR && on_right)
        shape.dims[shape.rank++] = free;
    shape.dims[shape.rank++] = full.dims[depth_axis];
    if (kind != VECTOR && !on_right)
        shape.dims[shape.rank++] = free;
    ValueId other = any_operand(builder, builder_dtype(builder, given), &shape, ROLE_WEIGHT);
    return builder_emit(builder,
                        DRAFT(builder, op, on_right ? other : given, on_right ? given : other));
}

static void draw_factor(Builder *builder, Node *node, const char *name) {
    /* The integers come first, for integer operands. */
    static const float factors[] = {1, 2, -1, 0, 0.5F, 0.35F, -1.75F};
    bool whole = !dtype_is_float(builder_dtype(builder, node->inputs.items[0]));
    if (!builder->typical && tape_chance(builder->tape, 45))
        node_set_float(node, builder->arena, name,
                       factors[tape_below(builder->tape, whole ? 4 : COUNT_OF(factors))]);
}

Node draft_gemm(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ValueId given =
        main_operand(builder, op, (Need){2, op == OP_GEMM && builder->model->opset >= 29 ? 4 : 2});
    LaneShape whole = shape_of(builder, given);
    LaneShape full = shape_part(&whole, whole.rank - 2, whole.rank);
    bool on_right = !builder->typical && tape_chance(tape, 20) && whole.rank == 2;
    bool transposed[2];
    transposed[0] = tape_chance(tape, 30);
    transposed[1] = tape_chance(tape, 45);
    /* A is [rows, depth] and B is [depth, columns], unless transposed. */
    const int depth_axes[2] = {!transposed[0], transposed[1]};
    int given_depth = depth_axes[on_right];
    int other_depth = depth_axes[!on_right];
    LaneShape shape = {2};
    shape.dims[other_depth] = full.dims[given_depth];
    shape.dims[!other_depth] = draw_free_extent(builder, &full, given_depth);
    ValueId other = any_operand(builder, builder_dtype(builder, given), &shape, ROLE_WEIGHT);

    LaneShape product = {2};
    product.dims[on_right] = full.dims[!given_depth];
    product.dims[!on_right] = shape.dims[!other_depth];
    LaneShape bias_shape =
        builder->typical ? shape_part(&product, 1, 2) : draw_broadcast_shape(builder, &product);
    ValueId bias =
        tape_chance(tape, 75) || builder->model->opset < 11
            ? new_operand(builder, builder_dtype(builder, given), &bias_shape, ROLE_WEIGHT)
            : NO_VALUE;
    Node node = DRAFT(builder, op, on_right ? other : given, on_right ? given : other, bias);
    set_int(builder, &node, "transA", transposed[0], 0);
    set_int(builder, &node, "transB", transposed[1], 0);
    draw_factor(builder, &node, "alpha");
    draw_factor(builder, &node, "beta");
    return node;
}

ValueId generate_gemm(Builder *builder, OpKind op) {
    return builder_emit(builder, draft_gemm(builder, op));
}

ValueId generate_grouped_matmul(Builder *builder, OpKind op) {
    ValueId input = main_operand(builder, op, (Need){2, 2});
    Node node = DRAFT(builder, op, input);
    LaneShape full = shape_of(builder, input);
    Extent groups = extent_fixed(1 + tape_below(builder->tape, 4));
    Extent columns = draw_extent(builder, 9, false);
    bool transposed = draw_flag(builder, &node, "transB", 40);
    draw_input(builder, &node, 1,
               LANE_SHAPE(groups, transposed ? columns : full.dims[1],
                          transposed ? full.dims[1] : columns),
               ROLE_WEIGHT);
    Extent picks = draw_extent(builder, 3, false);
    set_input(builder, &node, 2,
              numbers_below(builder, draw_index_dtype(builder, op, 2),
                            LANE_SHAPE(full.dims[0], picks), groups));
    if (tape_chance(builder->tape, 50))
        draw_input(builder, &node, 3, LANE_SHAPE(groups, columns), ROLE_WEIGHT);
    return builder_emit(builder, node);
}

static LaneShape draw_squares(Builder *builder, int rank) {
    LaneShape shape = {rank};
    for (int axis = 0; axis < rank - 1; axis++)
        shape.dims[axis] = draw_extent(builder, axis < rank - 2 ? 3 : 7, true);
    shape.dims[rank - 1] = shape.dims[rank - 2];
    return shape;
}

ValueId generate_determinant(Builder *builder, OpKind op) {
    return builder_emit(
        builder,
        DRAFT(builder, op, main_operand(builder, op, (Need){2, 4, ROLE_WEIGHT, draw_squares})));
}
