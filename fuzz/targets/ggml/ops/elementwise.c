#include <math.h>

#include "fuzz/targets/ggml/device.h"
#include "fuzz/targets/ggml/ops/ops.h"

Operand *lower_unary(Lowering *lowering, const LoweredOp *op) {
    return apply_unary(lowering, op, input_of(lowering, 0));
}

Operand *lower_unit_alpha(Lowering *lowering, const LoweredOp *op) {
    return node_float(lowering->node, "alpha", 1) == 1
               ? lower_unary(lowering, op)
               : refuse(lowering, "ggml has only an alpha of 1");
}

Operand *lower_leaky_relu(Lowering *lowering, const LoweredOp *op) {
    return GGML(leaky_relu, fit(lowering, input_of(lowering, 0), op->takes | TAKES_F16),
                node_float(lowering->node, "alpha", 0.01F), false);
}

static bool is_tanh_form(const Node *node) {
    return node_attribute(node, "approximate") && node_choice(node, "approximate") != 0;
}

static Operand *refuse_table(const Lowering *lowering) {
    return refuse(lowering, "on the CPU, ggml reads the tanh form from a float16 table");
}

Operand *lower_gelu(Lowering *lowering, const LoweredOp *op) {
    if (!is_tanh_form(lowering->node))
        return lower_unary(lowering, op);
    return lowering->is_on_cpu ? refuse_table(lowering)
                               : GGML(gelu, fit(lowering, input_of(lowering, 0), op->takes));
}

Operand *lower_gated(Lowering *lowering, const LoweredOp *op) {
    Operand *gate = input_of(lowering, 0);
    Operand *linear = input_of(lowering, 1);
    if (node_float(lowering->node, "alpha", 1) != 1)
        return refuse(lowering, "ggml has only an alpha of 1");
    if (!is_tanh_form(lowering->node))
        return apply_binary(lowering, op, gate, linear);
    return lowering->is_on_cpu ? refuse_table(lowering)
                               : GGML(geglu_split, fit(lowering, gate, op->takes),
                                      fit(lowering, linear, op->takes));
}

static bool read_bound(Lowering *lowering, size_t position, const char *name, float *bound) {
    *bound = node_float(lowering->node, name, *bound);
    if (node_input(lowering->node, position) == NO_VALUE)
        return true;
    const Tensor *given = host_input(lowering, position);
    if (given)
        *bound = (float)tensor_real(given, 0);
    return given != NULL;
}

/* ggml_clamp overwrites its operand. With its min above its max, ONNX's gives the max. */
Operand *lower_clip(Lowering *lowering, const LoweredOp *op) {
    float low = -INFINITY;
    float high = INFINITY;
    if (!read_bound(lowering, 1, "min", &low) || !read_bound(lowering, 2, "max", &high))
        return NULL;
    Operand *copy =
        GGML(cont, fit(lowering, input_of(lowering, 0), op->takes | TAKES_ANY_VIEW | TAKES_F16));
    return GGML(clamp, copy, low > high ? high : low, high);
}

/* Only the right operand broadcasts by itself. */
Operand *lower_arithmetic(Lowering *lowering, const LoweredOp *op) {
    const Node *node = lowering->node;
    const Shape *shape = output_shape(lowering, 0);
    for (size_t i = 0; i < node->inputs.count; i++)
        if (shape->rank > AXES && shape_count(input_shape(lowering, i)) != shape_count(shape))
            return refuse_rank(lowering);
    bool commutes = node->op != OP_SUB && node->op != OP_DIV;
    size_t first = commutes && node->inputs.count > 1 &&
                   shape_count(input_shape(lowering, 0)) < shape_count(shape);
    Operand *result = repeated(lowering, input_of(lowering, first), extents_of(shape));
    for (size_t i = 0; i < node->inputs.count; i++)
        if (i != first)
            result = apply_binary(lowering, op, result, input_of(lowering, i));
    return result;
}
