#include "graph/ops/integer.h"

#include "fuzz/gen/ops/window.h"

/* Gives a factor its zero point and its scale, where the operator has them. */
static void draw_parameters(Builder *builder, Node *node, const Quantized *factor,
                            DType scale_dtype, const LaneShape *shape) {
    if (factor->scale != NO_OPERAND)
        set_input(builder, node, factor->scale,
                  new_operand(builder, scale_dtype, shape, ROLE_SCALE));
    if (factor->zero_point != NO_OPERAND &&
        (!op_operand_has(node->op, factor->zero_point, OPERAND_OPTIONAL) ||
         tape_chance(builder->tape, 60)))
        set_input(builder, node, factor->zero_point,
                  zero_point_operand(
                      builder, node_input_dtype(builder->model, node, factor->levels), shape));
}

static double reach_of(const Builder *builder, const Node *node, size_t position) {
    BallCensus range = builder_range(builder, node_input(node, position));
    return fmax(fmax(range.greatest, -range.least), 0x1p-6);
}

/* The result's scale is fitted to a typical sum of `depth` products, so that few saturate. */
static void draw_result(Builder *builder, Node *node, DType scale_dtype, Extent depth) {
    const IntegerOperands *operands = integer_operands(node->op);
    if (operands->result.scale == NO_OPERAND)
        return;
    double scale =
        sqrt((double)depth.at[FIRST_RUN_LANE] + 1) / (64 << tape_below(builder->tape, 4));
    for (size_t k = 0; k < 2; k++)
        scale *= reach_of(builder, node, operands->factors[k].scale) *
                 (reach_of(builder, node, operands->factors[k].levels) +
                  reach_of(builder, node, operands->factors[k].zero_point));
    set_input(builder, node, operands->result.scale,
              scalar_operand(builder, scale_dtype, scale, false));
    DType dtype = tape_chance(builder->tape, 15)
                      ? draw_other_dtype(builder, node->op,
                                         op_operand_dtypes(node->op, operands->result.zero_point,
                                                           builder->model->opset))
                      : node_input_dtype(builder->model, node, 0);
    set_input(builder, node, operands->result.zero_point,
              zero_point_operand(builder, dtype, &(LaneShape){0}));
}

static void draw_weights(Builder *builder, Node *node, const LaneShape *shape) {
    size_t position = integer_operands(node->op)->factors[1].levels;
    DType left = node_input_dtype(builder->model, node, 0);
    DType dtype =
        dtype_in(left, DTYPES_FLOAT8) ? left : draw_other_dtype(builder, node->op, DTYPES_BYTE);
    set_input(builder, node, position, new_operand(builder, dtype, shape, ROLE_DATA));
}

/* A scalar, or one for each row of the left factor or column of the right one. */
static LaneShape draw_lines(Builder *builder, LaneShape shape, bool is_left, int percent) {
    shape.dims[shape.rank - (is_left ? 1 : 2)] = extent_fixed(1);
    if (!tape_chance(builder->tape, percent))
        return (LaneShape){0};
    return shape.rank == 2 ? shape_part(&shape, !is_left, !is_left + 1) : shape;
}

ValueId generate_integer_matmul(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    const IntegerOperands *operands = integer_operands(op);
    DType scale_dtype = DTYPE_FLOAT32;
    ValueId input;
    if (op == OP_MATMUL_TO_FLOAT) {
        scale_dtype = start_apart(builder, op);
        LaneShape levels = draw_shape(builder, 2 + tape_below(tape, 2));
        input =
            any_operand(builder, draw_other_dtype(builder, op, DTYPES_BYTE), &levels, ROLE_DATA);
    } else {
        input = main_operand(builder, op, (Need){2, MAX_RANK});
    }
    if (op == OP_QLINEAR_MATMUL && tape_chance(tape, 25))
        scale_dtype =
            draw_other_dtype(builder, op, op_operand_dtypes(op, 1, builder->model->opset));
    Node node = DRAFT(builder, op, input);
    LaneShape full = shape_of(builder, input);
    LaneShape batch = shape_part(&full, 0, full.rank - 2);
    LaneShape right =
        tape_chance(tape, 30) ? draw_broadcast_shape(builder, &batch) : (LaneShape){0};
    right.dims[right.rank++] = full.dims[full.rank - 1];
    right.dims[right.rank++] = draw_free_extent(builder, &full, full.rank - 1);
    draw_weights(builder, &node, &right);
    for (size_t k = 0; k < 2; k++) {
        LaneShape lines = draw_lines(builder, k == 0 ? full : right, k == 0,
                                     k == 1                     ? 40
                                     : op == OP_MATMUL_TO_FLOAT ? 0
                                                                : 15);
        draw_parameters(builder, &node, &operands->factors[k], scale_dtype, &lines);
    }
    draw_result(builder, &node, scale_dtype, full.dims[full.rank - 1]);
    if (op_operand(op, operands->result.levels) && tape_chance(tape, 50))
        set_input(
            builder, &node, operands->result.levels,
            new_operand(builder, scale_dtype, LANE_SHAPE(right.dims[right.rank - 1]), ROLE_WEIGHT));
    return builder_emit(builder, node);
}

ValueId generate_integer_conv(Builder *builder, OpKind op) {
    const IntegerOperands *operands = integer_operands(op);
    ConvDraft draft = draft_conv(builder, op);
    Node *node = &draft.node;
    draw_weights(builder, node, &draft.weights);
    draw_parameters(builder, node, &operands->factors[0], DTYPE_FLOAT32, &(LaneShape){0});
    draw_parameters(builder, node, &operands->factors[1], DTYPE_FLOAT32,
                    tape_chance(builder->tape, 40) ? &draft.features : &(LaneShape){0});
    LaneShape filter = shape_part(&draft.weights, 1, draft.weights.rank);
    draw_result(builder, node, DTYPE_FLOAT32, extent_of_all(builder, &filter));
    if (op == OP_QLINEAR_CONV && tape_chance(builder->tape, 55))
        set_input(builder, node, operands->result.levels,
                  new_operand(builder, DTYPE_INT32, &draft.features, ROLE_WEIGHT));
    return builder_emit(builder, *node);
}
