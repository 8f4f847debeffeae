#include "graph/ops/reduce.h"

#include <inttypes.h>

const AttributeSpec reduce_attributes[] = {
    {"keepdims", ATTRIBUTE_INT},
    {"axes", ATTRIBUTE_INTS, .before = 18},
    {"noop_with_empty_axes", ATTRIBUTE_INT, .since = 18},
    {NULL},
};

const AttributeSpec reduce_sum_attributes[] = {
    {"keepdims", ATTRIBUTE_INT},
    {"axes", ATTRIBUTE_INTS, .before = 13},
    {"noop_with_empty_axes", ATTRIBUTE_INT, .since = 13},
    {NULL},
};

const AttributeSpec arg_extreme_attributes[] = {
    {"axis", ATTRIBUTE_INT},
    {"keepdims", ATTRIBUTE_INT},
    {"select_last_index", ATTRIBUTE_INT, .since = 12},
    {NULL},
};
const AttributeSpec cum_sum_attributes[] = {
    {"exclusive", ATTRIBUTE_INT}, {"reverse", ATTRIBUTE_INT}, {NULL}};
const AttributeSpec top_k_attributes[] = {
    {"axis", ATTRIBUTE_INT},
    {"k", ATTRIBUTE_INT, .before = 10, .required = true},
    {"largest", ATTRIBUTE_INT, .since = 11},
    {"sorted", ATTRIBUTE_INT, .since = 11},
    {NULL},
};

static bool check_keepdims(const Inference *inference, const Node *node) {
    int64_t keeps = node_int(node, "keepdims", 1);
    return keeps == 0 || keeps == 1 ||
           INFER_OPEN(inference, "the specification gives keepdims=%" PRId64 " no meaning", keeps);
}

bool reduce_form(const Inference *inference, const Node *node, ReduceForm *form) {
    return reduce_form_along(inference, node, inference_operand(inference, node, 1), form);
}

bool reduce_form_along(const Inference *inference, const Node *node, const Tensor *axes,
                       ReduceForm *form) {
    const Shape *input = inference_shape(inference, node, 0);
    bool reduced[MAX_RANK] = {false};
    if (!check_keepdims(inference, node) ||
        (axes && !inference_mark_axes(inference, axes, input->rank, reduced)))
        return false;
    for (int axis = 0; (!axes || tensor_count(axes) == 0) && axis < input->rank; axis++)
        reduced[axis] = !node_int(node, "noop_with_empty_axes", 0);
    *form = (ReduceForm){0};
    for (int axis = 0; axis < input->rank; axis++) {
        Shape *part = reduced[axis] ? &form->reduced : &form->kept;
        int64_t *strides = reduced[axis] ? form->reduced_strides : form->kept_strides;
        strides[part->rank] = shape_span(input, axis + 1, input->rank);
        part->dims[part->rank++] = input->dims[axis];
        if (!reduced[axis] || node_int(node, "keepdims", 1))
            form->output.dims[form->output.rank++] = reduced[axis] ? 1 : input->dims[axis];
    }
    return true;
}

bool infer_reduce(const Inference *inference, const Node *node) {
    ReduceForm form;
    return reduce_form(inference, node, &form) &&
           inference_set_shape(inference, node, 0, &form.output);
}

static bool line_form(const Inference *inference, const Node *node, int64_t given_axis,
                      LineForm *form) {
    *form = (LineForm){.output = *inference_shape(inference, node, 0)};
    if (!inference_axis(inference, given_axis, form->output.rank, &form->axis))
        return false;
    form->lines = shape_lines(&form->output, form->axis, form->axis + 1);
    return true;
}

bool arg_extreme_form(const Inference *inference, const Node *node, LineForm *form) {
    if (!check_keepdims(inference, node) ||
        !line_form(inference, node, node_int(node, "axis", 0), form))
        return false;
    Shape *output = &form->output;
    output->dims[form->axis] = form->count = 1;
    if (form->lines.length == 0)
        return shape_count(output) > 0
                   ? INFER_FAIL(inference, "an empty axis has no extreme")
                   : INFER_OPEN(inference, "the specification leaves an empty axis open");
    if (!node_int(node, "keepdims", 1)) {
        output->rank--;
        for (int axis = form->axis; axis < output->rank; axis++)
            output->dims[axis] = output->dims[axis + 1];
    }
    return true;
}

bool cum_sum_form(const Inference *inference, const Node *node, LineForm *form) {
    if (!inference_expect_scalar(inference, node, 1) ||
        !line_form(inference, node, tensor_integer(inference_input(inference, node, 1), 0), form))
        return false;
    form->count = form->lines.length;
    return true;
}

bool top_k_form(const Inference *inference, const Node *node, LineForm *form) {
    if (!inference_expect_shape(inference, node, 1, (Shape){1, {1}}) ||
        !line_form(inference, node, node_int(node, "axis", -1), form))
        return false;
    const Tensor *k = inference_input(inference, node, 1);
    form->output.dims[form->axis] = form->count = k ? tensor_integer(k, 0) : node_int(node, "k", 0);
    if (form->count < 0 || form->count > form->lines.length)
        return INFER_FAIL(inference, "cannot take %" PRId64 " of %" PRId64 " elements", form->count,
                          form->lines.length);
    /* The specification asks for a positive K, and exported detectors pass 0. */
    if (form->count == 0)
        inference_note_refusable(inference);
    return true;
}

bool infer_arg_extreme(const Inference *inference, const Node *node) {
    LineForm form;
    return arg_extreme_form(inference, node, &form) &&
           inference_set_shape(inference, node, 0, &form.output);
}

bool infer_along_axis(const Inference *inference, const Node *node) {
    const Shape *input = inference_shape(inference, node, 0);
    int axis;
    return inference_axis(inference, node_int(node, "axis", 0), input->rank, &axis) &&
           inference_set_shape(inference, node, 0, input);
}

bool infer_cum_sum(const Inference *inference, const Node *node) {
    LineForm form;
    return cum_sum_form(inference, node, &form) &&
           inference_set_shape(inference, node, 0, &form.output);
}

bool infer_top_k(const Inference *inference, const Node *node) {
    LineForm form;
    return top_k_form(inference, node, &form) &&
           inference_set_shape(inference, node, 0, &form.output) &&
           inference_set_shape(inference, node, 1, &form.output);
}
