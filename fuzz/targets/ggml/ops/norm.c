/* Operators that work along lines: softmax, reductions and normalizations. */
#include "graph/ops/norm.h"

#include "fuzz/targets/ggml/ops/ops.h"
#include "graph/ops/reduce.h"
#include "graph/ops/softmax.h"

/* The first input with its lines as rows. If they are its own rows, it stays the view that it is.
 */
static Operand *lines_as_rows(Lowering *lowering, Lines lines) {
    Operand *x = input_of(lowering, 0);
    if (lines.inner == 1)
        return x->ne[0] == lines.length
                   ? x
                   : reshaped(lowering, x, (Extents){{lines.length, lines.outer, 1, 1}});
    return swapped(lowering, reshaped(lowering, x, extents_of_lines(lines)), 0);
}

static Operand *along_lines(Lowering *lowering, const LoweredOp *op, Lines lines) {
    Operand *result = apply_unary(lowering, op, lines_as_rows(lowering, lines));
    return lines.inner == 1 ? result : swapped(lowering, result, 0);
}

Operand *lower_softmax(Lowering *lowering, const LoweredOp *op) {
    SoftmaxForm form;
    return softmax_form(&lowering->inference, lowering->node, &form)
               ? along_lines(lowering, op, form)
               : NULL;
}

Operand *lower_reduction(Lowering *lowering, const LoweredOp *op) {
    ReduceForm form;
    if (!reduce_form(&lowering->inference, lowering->node, &form))
        return NULL;
    Lines lines = {.length = 1, .inner = 1};
    for (int axis = form.reduced.rank; axis-- > 0;) {
        if (form.reduced.dims[axis] == 1)
            continue;
        if (lines.length == 1)
            lines.inner = form.reduced_strides[axis];
        if (form.reduced_strides[axis] != lines.inner * lines.length)
            return refuse(lowering, "ggml reduces only adjacent axes");
        lines.length *= form.reduced.dims[axis];
    }
    lines.outer = shape_count(&form.output) / lines.inner;
    return lines.length == 1 ? input_of(lowering, 0) : along_lines(lowering, op, lines);
}

Operand *lower_global_mean(Lowering *lowering, const LoweredOp *op) {
    const Shape *shape = input_shape(lowering, 0);
    return along_lines(lowering, op, shape_lines(shape, 2, shape->rank));
}

Operand *lower_cum_sum(Lowering *lowering, const LoweredOp *op) {
    LineForm form;
    if (node_int(lowering->node, "exclusive", 0) || node_int(lowering->node, "reverse", 0))
        return refuse(lowering, "ggml sums forwards, and with each element");
    return cum_sum_form(&lowering->inference, lowering->node, &form)
               ? along_lines(lowering, op, form.lines)
               : NULL;
}

static Operand *parameter(Lowering *lowering, size_t position, Extents extents) {
    return fit(lowering, reshaped(lowering, input_of(lowering, position), extents), TAKES_ANY_ROWS);
}

/* ggml_group_norm takes the channels from ne[2], so [N,C,...] must become ne = [...,1,C,N]. */
Operand *lower_group_norm(Lowering *lowering, const LoweredOp *op) {
    const Node *node = lowering->node;
    const Shape *shape = input_shape(lowering, 0);
    Lines channels = shape_lines(shape, 1, 2);
    int64_t scales = input_shape(lowering, 1)->dims[0];
    Operand *x = input_of(lowering, 0);
    if (shape->rank != AXES &&
        !(lowering->leaves_out_reshape && shape->rank == 3 && node->op == OP_GROUP_NORM))
        x = reshaped(lowering, x, (Extents){{channels.inner, 1, channels.length, channels.outer}});
    Operand *result = GGML(group_norm, fit(lowering, x, op->takes | TAKES_ANY_ROWS),
                           (int)node_int(node, "num_groups", channels.length),
                           node_float(node, "epsilon", 1e-5F));
    result =
        reshaped(lowering, result,
                 (Extents){{channels.inner * channels.length / scales, scales, channels.outer, 1}});
    Extents each = {{1, scales, 1, 1}};
    return GGML(add, GGML(mul, result, parameter(lowering, 1, each)), parameter(lowering, 2, each));
}

Operand *lower_layer_norm(Lowering *lowering, const LoweredOp *op) {
    (void)op;
    const Node *node = lowering->node;
    const Shape *shape = input_shape(lowering, 0);
    NormForm form;
    if (shape->rank > AXES)
        return refuse_rank(lowering);
    if (!norm_form(&lowering->inference, node, &form))
        return NULL;
    if (form.epsilon < 0)
        return refuse(lowering, "ggml has no negative epsilon");
    Operand *rows = fit(lowering, lines_as_rows(lowering, (Lines){form.groups, form.length, 1}),
                        TAKES_ANY_ROWS);
    Operand *result = node->op == OP_RMS_NORM ? GGML(rms_norm, rows, form.epsilon)
                                              : GGML(norm, rows, form.epsilon);
    result = GGML(mul, reshaped(lowering, result, extents_of(shape)),
                  fit(lowering, input_of(lowering, 1), TAKES_ANY_ROWS));
    return node_input(node, 2) == NO_VALUE
               ? result
               : GGML(add, result, fit(lowering, input_of(lowering, 2), TAKES_ANY_ROWS));
}
