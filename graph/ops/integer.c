#include "graph/ops/integer.h"

#include "graph/ops/window.h"

const IntegerOperands *integer_operands(OpKind op) {
    enum { NONE = NO_OPERAND };
    static const IntegerOperands unscaled = {{{0, NONE, 2}, {1, NONE, 3}}, {NONE, NONE, NONE}};
    static const IntegerOperands requantized = {{{0, 1, 2}, {3, 4, 5}}, {8, 6, 7}};
    static const IntegerOperands to_float = {{{0, 2, 4}, {1, 3, 5}}, {6, NONE, NONE}};
    static const IntegerOperands dynamic = {{{0, NONE, NONE}, {1, 2, 3}}, {4, NONE, NONE}};
    if (op == OP_MATMUL_TO_FLOAT || op == OP_DYNAMIC_MATMUL)
        return op == OP_DYNAMIC_MATMUL ? &dynamic : &to_float;
    return op == OP_QLINEAR_CONV || op == OP_QLINEAR_MATMUL ? &requantized : &unscaled;
}

bool type_requantized(Model *model, const Node *node, Status *status) {
    (void)status;
    node_set_output_dtype(
        model, node, 0,
        node_input_dtype(model, node, integer_operands(node->op)->result.zero_point));
    return true;
}

Shape parameter_shape(const Inference *inference, const Node *node, size_t factor,
                      size_t position) {
    const Tensor *given = inference_input(inference, node, position);
    if (!given || tensor_count(given) == 1)
        return (Shape){0};
    if (given->shape.rank > 1 || (factor == 1 && !op_attribute(node->op, "group")))
        return given->shape;
    /* One for each row of the left matrix, or for each filter. */
    Shape shape = {factor == 0 ? 2 : inference_shape(inference, node, 0)->rank,
                   {tensor_count(given)}};
    for (int axis = 1; axis < shape.rank; axis++)
        shape.dims[axis] = 1;
    return shape;
}

static bool parameters_fit(const Inference *inference, const Node *node, size_t factor,
                           const Shape *lines) {
    const IntegerOperands *operands = integer_operands(node->op);
    const size_t positions[] = {operands->factors[factor].scale,
                                operands->factors[factor].zero_point};
    for (size_t i = 0; i < COUNT_OF(positions); i++) {
        Shape shape = parameter_shape(inference, node, factor, positions[i]);
        if (!shape_broadcasts_to(&shape, lines))
            return INFER_FAIL(inference, "%s does not broadcast to %s",
                              op_operand(node->op, positions[i])->name, shape_text(lines).text);
    }
    const Tensor *scale = inference_input(inference, node, operands->result.scale);
    if (scale && tensor_count(scale) > 1)
        return INFER_OPEN(inference, "the specification leaves open the axis of several y_scale");
    return inference_expect_scalar(inference, node, operands->result.scale) &&
           inference_expect_scalar(inference, node, operands->result.zero_point);
}

bool integer_matmul_form(const Inference *inference, const Node *node, MatMulForm *form) {
    const Shape *shapes[2];
    for (size_t factor = 0; factor < 2; factor++) {
        Shape lines = *(shapes[factor] = inference_shape(
                            inference, node, integer_operands(node->op)->factors[factor].levels));
        if (lines.rank > 0)
            lines.dims[factor == 1 && lines.rank > 1 ? lines.rank - 2 : lines.rank - 1] = 1;
        if (!parameters_fit(inference, node, factor, &lines))
            return false;
    }
    if (node->op == OP_MATMUL_TO_FLOAT && (parameter_shape(inference, node, 0, 2).rank > 0 ||
                                           parameter_shape(inference, node, 0, 4).rank > 0))
        return INFER_OPEN(inference,
                          "its documents give A a scale a column, and its fusion one a row");
    return matmul_form_of(inference, node, shapes[0], shapes[1], form) &&
           inference_expect_shape(inference, node, integer_operands(node->op)->result.levels,
                                  (Shape){1, {form->columns}});
}

bool infer_integer_matmul(const Inference *inference, const Node *node) {
    MatMulForm form;
    return integer_matmul_form(inference, node, &form) &&
           inference_set_shape(inference, node, 0, &form.output);
}

bool infer_integer_conv(const Inference *inference, const Node *node) {
    if (!infer_window(inference, node))
        return false;
    Shape filters =
        *inference_shape(inference, node, integer_operands(node->op)->factors[1].levels);
    for (int axis = 1; axis < filters.rank; axis++)
        filters.dims[axis] = 1;
    return parameters_fit(inference, node, 0, &(Shape){0}) &&
           parameters_fit(inference, node, 1, &filters);
}
