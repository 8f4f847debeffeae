#include "graph/ops/reduce.h"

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

static bool reduced_axes(const Inference *inference, const Node *node, int rank,
                         bool reduced[MAX_RANK]) {
    const Tensor *axes = inference_input(inference, node, 1);
    if (!axes)
        axes = node_tensor(node, "axes");
    if (!axes || tensor_count(axes) == 0) {
        for (int axis = 0; axis < rank; axis++)
            reduced[axis] = !node_int(node, "noop_with_empty_axes", 0);
        return true;
    }
    int listed[MAX_RANK] = {0};
    if (!inference_axes(inference, axes, rank, listed))
        return false;
    for (int64_t i = 0; i < tensor_count(axes); i++)
        reduced[listed[i]] = true;
    return true;
}

bool reduce_form(const Inference *inference, const Node *node, ReduceForm *form) {
    const Shape *input = &inference_input(inference, node, 0)->shape;
    bool reduced[MAX_RANK] = {false};
    if (!reduced_axes(inference, node, input->rank, reduced))
        return false;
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
