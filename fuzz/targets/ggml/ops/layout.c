/* Operators that move data. Where ggml can, they give views, for the next operator to read. */
#include "graph/ops/layout.h"

#include <math.h>

#include "fuzz/targets/ggml/device.h"
#include "fuzz/targets/ggml/ops/ops.h"
#include "fuzz/targets/ggml/ops/weights.h"
#include "graph/ops/index.h"
#include "graph/ops/region.h"

Operand *lower_same(Lowering *lowering, const LoweredOp *op) {
    (void)op;
    return input_of(lowering, 0);
}

Operand *lower_repeat(Lowering *lowering, const LoweredOp *op) {
    (void)op;
    const Shape *shape = output_shape(lowering, 0);
    return shape->rank > AXES ? refuse_rank(lowering)
                              : repeated(lowering, input_of(lowering, 0), extents_of(shape));
}

Operand *lower_transpose(Lowering *lowering, const LoweredOp *op) {
    (void)op;
    int rank = input_shape(lowering, 0)->rank;
    int comes_from[MAX_RANK];
    if (rank > AXES)
        return refuse_rank(lowering);
    if (!transpose_permutation(&lowering->inference, lowering->node, comes_from))
        return NULL;
    int goes_to[AXES] = {0, 1, 2, 3};
    for (int axis = 0; axis < rank; axis++)
        goes_to[rank - 1 - comes_from[axis]] = rank - 1 - axis;
    return GGML(permute, input_of(lowering, 0), goes_to[0], goes_to[1], goes_to[2], goes_to[3]);
}

Operand *lower_concat(Lowering *lowering, const LoweredOp *op) {
    (void)op;
    int rank = output_shape(lowering, 0)->rank;
    int axis = concat_axis(lowering->node, rank);
    Operand *result = NULL;
    for (size_t i = 0; i < lowering->node->inputs.count; i++) {
        const Shape *shape = input_shape(lowering, i);
        if (shape_count(shape) == 0)
            continue;
        Operand *part = input_of(lowering, i);
        if (rank > AXES)
            part = reshaped(lowering, part, extents_of_lines(shape_lines(shape, axis, axis + 1)));
        part = fit(lowering, part, TAKES_ANY_ROWS);
        result = result ? GGML(concat, result, part, rank > AXES ? 1 : rank - 1 - axis) : part;
    }
    return result;
}

/* A view's rows are dense, so a step along them takes an axis of its own. */
static Operand *view_of(Lowering *lowering, const StridedForm *form) {
    int rank = form->view.rank;
    int added = rank > 0 && form->strides[rank - 1] != 1 && form->view.dims[rank - 1] > 1;
    if (rank + added > AXES)
        return refuse_rank(lowering);
    Operand *whole = fit(lowering, input_of(lowering, 0), TAKES_HALVES);
    int64_t ne[AXES] = {1, 1, 1, 1};
    size_t nb[AXES] = {whole->nb[0]};
    for (int axis = 0; axis < AXES; axis++) {
        int own = rank - 1 - (axis - added);
        bool is_there = axis >= added && own >= 0;
        if (is_there && form->strides[own] <= 0 && form->view.dims[own] > 1)
            return refuse(lowering, "ggml has no negative strides");
        ne[axis] = is_there ? form->view.dims[own] : 1;
        if (axis > 0)
            nb[axis] = ne[axis] > 1 ? (size_t)form->strides[own] * nb[0]
                                    : nb[axis - 1] * (size_t)ne[axis - 1];
    }
    Operand *view = GGML(view_4d, whole, ne[0], ne[1], ne[2], ne[3], nb[1], nb[2], nb[3],
                         (size_t)form->start * nb[0]);
    return added ? GGML(permute, view, 3, 0, 1, 2) : view;
}

Operand *lower_slice(Lowering *lowering, const LoweredOp *op) {
    (void)op;
    StridedForm form;
    return slice_form(&lowering->inference, lowering->node, &form) ? view_of(lowering, &form)
                                                                   : NULL;
}

Operand *lower_split(Lowering *lowering, const LoweredOp *op) {
    (void)op;
    const Node *node = lowering->node;
    int axis = split_axis_of(&lowering->inference, node);
    StridedForm form = {0};
    shape_strides(input_shape(lowering, 0), form.strides);
    for (size_t i = 0; i < node->outputs.count; i++) {
        if (node_output(node, i) == NO_VALUE || shape_count(output_shape(lowering, i)) == 0)
            return refuse(lowering, "ggml has no empty parts");
        form.view = *output_shape(lowering, i);
        Operand *part = view_of(lowering, &form);
        if (!part)
            return NULL;
        set_output(lowering, i, part);
        form.start += form.view.dims[axis] * form.strides[axis];
    }
    return lowering->operands[node_output(node, 0)];
}

Operand *lower_pad(Lowering *lowering, const LoweredOp *op) {
    const Node *node = lowering->node;
    const Shape *shape = input_shape(lowering, 0);
    PadForm form;
    if (shape->rank > AXES)
        return refuse_rank(lowering);
    bool has_filler = node_input(node, 2) != NO_VALUE;
    const Tensor *filler = has_filler ? host_input(lowering, 2) : NULL;
    if ((has_filler && !filler) || !pad_form(&lowering->inference, node, &form))
        return NULL;
    double value = filler ? tensor_real(filler, 0) : node_float(node, "value", 0);
    int before[AXES] = {0};
    int after[AXES] = {0};
    bool is_expressible =
        form.mode == PAD_REFLECT || (form.mode == PAD_CONSTANT && value == 0 && !signbit(value));
    for (int axis = 0; axis < shape->rank; axis++) {
        int own = shape->rank - 1 - axis;
        int64_t most = form.mode == PAD_CONSTANT ? INT32_MAX : axis == 0 ? shape->dims[own] - 1 : 0;
        before[axis] = (int)form.before[own];
        after[axis] = (int)(form.output.dims[own] - shape->dims[own] - form.before[own]);
        is_expressible &=
            before[axis] >= 0 && after[axis] >= 0 && before[axis] <= most && after[axis] <= most;
    }
    if (!is_expressible)
        return refuse(lowering, "ggml pads with zeros, or reflects along rows");
    Operand *x = input_of(lowering, 0);
    return form.mode == PAD_REFLECT
               ? GGML(pad_reflect_1d, fit(lowering, x, op->takes), before[0], after[0])
               : GGML(pad_ext, fit(lowering, x, TAKES_ANY_ROWS), before[0], after[0], before[1],
                      after[1], before[2], after[2], before[3], after[3]);
}

Operand *lower_gather(Lowering *lowering, const LoweredOp *op) {
    (void)op;
    int axis = index_axis(&lowering->inference, lowering->node);
    Lines lines = shape_lines(input_shape(lowering, 0), axis, axis + 1);
    Operand *rows = row_numbers(lowering, 1, lines.length, lines.outer);
    if (!rows)
        return NULL;
    Tensor table = *inference_input(&lowering->inference, lowering->node, 0);
    table.shape = (Shape){3, {lines.outer, lines.length, lines.inner}};
    Quantized quantized = weights_quantize(lowering, &table);
    if (!quantized.levels || !quantized.adds_up_exactly)
        return GGML(get_rows,
                    fit(lowering,
                        reshaped(lowering, input_of(lowering, 0), extents_of_lines(lines)),
                        TAKES_ANY_ROWS | TAKES_HALVES),
                    rows);
    Operand *result = GGML(add, GGML(get_rows, quantized.levels, rows),
                           GGML(get_rows, quantized.remainder, rows));
    return corner(lowering, result, (Extents){{lines.inner, result->ne[1], result->ne[2], 1}}, 0);
}
