#include "fuzz/gen/steps.h"

/* The shape of the scale and the zero point: for the tensor, along an axis, or in blocks. */
static LaneShape draw_granularity(Builder *builder, Node *node, const LaneShape *full) {
    Tape *tape = builder->tape;
    enum { WHOLE, BY_AXIS, BY_BLOCK };
    int kind = full->rank < 2 || builder->typical
                   ? WHOLE
                   : TAPE_WEIGHTED(tape, 5, builder->model->opset >= 13 ? 4 : 0,
                                   builder->model->opset >= 21 ? 3 : 0);
    if (kind == WHOLE)
        return (LaneShape){0};
    int axis = tape_below(tape, full->rank);
    set_axis(builder, node, axis, full->rank, 1);
    if (kind == BY_AXIS)
        return shape_part(full, axis, axis + 1);
    int64_t block = 1 + TAPE_WEIGHTED(tape, 1, 5, 3, 3);
    node_set_int(node, builder->arena, "block_size", block);
    LaneShape shape = *full;
    for (int lane = 0; lane < builder->lanes; lane++)
        shape.dims[axis].at[lane] = (full->dims[axis].at[lane] + block - 1) / block;
    return shape;
}

/* A scalar scale is fitted to the data, so that few elements saturate and some do. */
static ValueId draw_scale(Builder *builder, ValueId input, DType dtype, const LaneShape *shape) {
    static const double levels[] = {100, 127, 255, 20, 400};
    BallCensus range = builder_range(builder, input);
    double fitted = fmax(range.greatest, -range.least) / TAPE_PICK(builder->tape, levels);
    if (shape->rank > 0 || !(fitted > 1e-3 && fitted < 1e3) || tape_chance(builder->tape, 25))
        return new_operand(builder, dtype, shape, ROLE_SCALE);
    return scalar_operand(builder, dtype,
                          tape_chance(builder->tape, 30) ? ldexp(1, ilogb(fitted)) : fitted, false);
}

ValueId generate_quantize(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ValueId input = main_operand(builder, op, (Need){0, MAX_RANK});
    Node node = DRAFT(builder, op, input);
    LaneShape full = shape_of(builder, input);
    DType dtype = builder_dtype(builder, input);
    LaneShape shape = draw_granularity(builder, &node, &full);
    DType scale_dtype =
        dtype_is_float(dtype) && (builder->model->opset < 23 || !tape_chance(tape, 15))
            ? dtype
            : DTYPE_FLOAT32;
    set_input(builder, &node, 1, draw_scale(builder, input, scale_dtype, &shape));
    DType output = draw_other_dtype(builder, op, op_operand_dtypes(op, 2, builder->model->opset));
    bool has_zero_point = tape_chance(tape, builder->typical ? 100 : 70) ||
                          (output != DTYPE_UINT8 && builder->model->opset < 21);
    if (has_zero_point)
        set_input(builder, &node, 2, new_operand(builder, output, &shape, ROLE_WEIGHT));
    set_int(builder, &node, "output_dtype", output, has_zero_point ? output : DTYPE_UINT8);
    set_int(builder, &node, "saturate", !tape_chance(tape, 5), 1);
    set_int(builder, &node, "precision", tape_chance(tape, 10) ? DTYPE_FLOAT32 : scale_dtype,
            scale_dtype);
    return builder_emit(builder, node);
}

/* The QuantizeLinear that made a value in the graph being built, or NULL. */
static const Node *quantizer_of(const Builder *builder, ValueId id) {
    LIST_EACH (node, builder->graph->nodes)
        if ((node->op == OP_QUANTIZE || node->op == OP_DYNAMIC_QUANTIZE) &&
            node->outputs.items[0] == id)
            return node;
    return NULL;
}

ValueId generate_dequantize(Builder *builder, OpKind op) {
    static const char *const layout[] = {"axis", "block_size"};
    Tape *tape = builder->tape;
    ValueId input = main_operand(builder, op, (Need){0, MAX_RANK});
    Node node = DRAFT(builder, op, input);
    LaneShape full = shape_of(builder, input);
    DType dtype = builder_dtype(builder, input);
    DTypeSet floats = op_operand_dtypes(op, 1, builder->model->opset);
    const Node *quantizer = quantizer_of(builder, input);
    if (quantizer && (builder->typical || !tape_chance(tape, 25))) {
        const ValueIds *shared =
            quantizer->op == OP_QUANTIZE ? &quantizer->inputs : &quantizer->outputs;
        for (size_t position = 1; position < shared->count; position++)
            set_input(builder, &node, position, shared->items[position]);
        for (size_t i = 0; i < COUNT_OF(layout); i++)
            if (node_attribute(quantizer, layout[i]))
                node_set_int(&node, builder->arena, layout[i], node_int(quantizer, layout[i], 0));
        return builder_emit(builder, node);
    }
    LaneShape shape = draw_granularity(builder, &node, &full);
    DType scale_dtype = dtype_in(builder->features.dtype, floats)
                            ? builder->features.dtype
                            : draw_other_dtype(builder, op, floats);
    set_input(builder, &node, 1, new_operand(builder, scale_dtype, &shape, ROLE_SCALE));
    if (dtype != DTYPE_INT32 && tape_chance(tape, 70))
        set_input(builder, &node, 2, new_operand(builder, dtype, &shape, ROLE_WEIGHT));
    set_int(builder, &node, "output_dtype",
            tape_chance(tape, 15) ? draw_other_dtype(builder, op, floats) : scale_dtype,
            scale_dtype);
    return builder_emit(builder, node);
}

ValueId generate_dynamic_quantize(Builder *builder, OpKind op) {
    ValueId input = main_operand(builder, op, (Need){0, MAX_RANK});
    Node node = DRAFT(builder, op, input);
    for (int i = 0; i <= op_schema(op)->optional_outputs; i++)
        builder_add_output(builder, &node);
    return builder_emit(builder, node);
}

/* A scalar, or one for each row of the left factor or column of the right one. */
static ValueId draw_zero_point(Builder *builder, ValueId factor, bool is_left) {
    LaneShape shape = shape_of(builder, factor);
    shape.dims[shape.rank - (is_left ? 1 : 2)] = extent_fixed(1);
    if (!tape_chance(builder->tape, is_left ? 15 : 40))
        shape.rank = 0;
    else if (shape.rank == 2)
        shape = shape_part(&shape, !is_left, !is_left + 1);
    return new_operand(builder, builder_dtype(builder, factor), &shape, ROLE_WEIGHT);
}

ValueId generate_matmul_integer(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ValueId input = main_operand(builder, op, (Need){2, MAX_RANK});
    LaneShape full = shape_of(builder, input);
    LaneShape batch = shape_part(&full, 0, full.rank - 2);
    LaneShape shape =
        tape_chance(tape, 30) ? draw_broadcast_shape(builder, &batch) : (LaneShape){0};
    shape.dims[shape.rank++] = full.dims[full.rank - 1];
    shape.dims[shape.rank++] = draw_free_extent(builder, &full, full.rank - 1);
    ValueId right =
        new_operand(builder, draw_other_dtype(builder, op, DTYPES_BYTE), &shape, ROLE_DATA);
    Node node = DRAFT(builder, op, input, right);
    if (tape_chance(tape, 60))
        set_input(builder, &node, 2, draw_zero_point(builder, input, true));
    if (tape_chance(tape, 60))
        set_input(builder, &node, 3, draw_zero_point(builder, right, false));
    return builder_emit(builder, node);
}
