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
    shape.dims[axis] = extent_in_blocks(builder, shape.dims[axis], block);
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

ValueId zero_point_operand(Builder *builder, DType dtype, const LaneShape *shape) {
    return new_operand(builder, dtype, shape, dtype_is_float(dtype) ? ROLE_NAUGHT : ROLE_WEIGHT);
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
    if (builder->model->opset >= 24 && !builder->typical && tape_chance(tape, 4))
        scale_dtype = DTYPE_FLOAT8_E8M0;
    set_input(builder, &node, 1, draw_scale(builder, input, scale_dtype, &shape));
    DType output = draw_other_dtype(builder, op, op_operand_dtypes(op, 2, builder->model->opset));
    bool has_zero_point = tape_chance(tape, builder->typical ? 100 : 70) ||
                          (output != DTYPE_UINT8 && builder->model->opset < 21);
    if (has_zero_point)
        set_input(builder, &node, 2, zero_point_operand(builder, output, &shape));
    set_int(builder, &node, "output_dtype", output, has_zero_point ? output : DTYPE_UINT8);
    set_int(builder, &node, "saturate", !tape_chance(tape, dtype_is_float(output) ? 40 : 5), 1);
    set_int(builder, &node, "precision",
            tape_chance(tape, 10) || scale_dtype == DTYPE_FLOAT8_E8M0 ? DTYPE_FLOAT32 : scale_dtype,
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
        set_input(builder, &node, 2, zero_point_operand(builder, dtype, &shape));
    set_int(builder, &node, "output_dtype",
            tape_chance(tape, 15) || scale_dtype == DTYPE_FLOAT8_E8M0
                ? draw_other_dtype(builder, op, floats & DTYPES_FLOAT)
                : scale_dtype,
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
