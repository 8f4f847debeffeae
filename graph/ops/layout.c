#include "graph/ops/layout.h"

#include <inttypes.h>

const AttributeSpec constant_attributes[] = {
    {"value", ATTRIBUTE_TENSOR},
    {"value_float", ATTRIBUTE_FLOAT, .since = 12},
    {"value_floats", ATTRIBUTE_FLOATS, .since = 12},
    {"value_int", ATTRIBUTE_INT, .since = 12},
    {"value_ints", ATTRIBUTE_INTS, .since = 12},
    {"value_string", ATTRIBUTE_STRING, .since = 12},
    {"value_strings", ATTRIBUTE_STRINGS, .since = 12},
    {"sparse_value", ATTRIBUTE_SPARSE_TENSOR, .since = 11},
    {NULL},
};
const AttributeSpec transpose_attributes[] = {{"perm", ATTRIBUTE_INTS}, {NULL}};
const AttributeSpec reshape_attributes[] = {{"allowzero", ATTRIBUTE_INT, .since = 14}, {NULL}};
const AttributeSpec concat_attributes[] = {{"axis", ATTRIBUTE_INT, .required = true}, {NULL}};
const AttributeSpec shape_attributes[] = {
    {"start", ATTRIBUTE_INT, .since = 15},
    {"end", ATTRIBUTE_INT, .since = 15},
    {NULL},
};

const AttributeSpec axis_attributes[] = {{"axis", ATTRIBUTE_INT}, {NULL}};
const AttributeSpec squeeze_attributes[] = {{"axes", ATTRIBUTE_INTS, .before = 13}, {NULL}};
const AttributeSpec unsqueeze_attributes[] = {
    {"axes", ATTRIBUTE_INTS, .before = 13, .required = true}, {NULL}};

Tensor constant_value(const Node *node) {
    Attribute *attribute = &node->attributes.items[0];
    if (attribute->type == ATTRIBUTE_FLOAT)
        return (Tensor){.dtype = DTYPE_FLOAT32, .data = &attribute->real};
    if (attribute->type == ATTRIBUTE_INT)
        return (Tensor){.dtype = DTYPE_INT64, .data = &attribute->integer};
    return attribute->tensor ? *attribute->tensor : (Tensor){0};
}

bool type_constant(Model *model, const Node *node, Status *status) {
    if (node->attributes.count != 1)
        return FAIL(status, STATUS_INVALID, "needs exactly one attribute");
    DType dtype = constant_value(node).dtype;
    if (dtype == DTYPE_NONE)
        return FAIL(status, STATUS_UNSUPPORTED, "%s is not implemented",
                    node->attributes.items[0].name);
    model_value(model, node_output(node, 0))->dtype = dtype;
    return true;
}

bool infer_constant(const Inference *inference, const Node *node) {
    inference->facts[node_output(node, 0)] = (Fact){true, constant_value(node)};
    return true;
}

static int64_t clamp_axis(int64_t axis, int rank) {
    if (axis < 0)
        axis += rank;
    return axis < 0 ? 0 : axis > rank ? rank : axis;
}

bool infer_shape(const Inference *inference, const Node *node) {
    const Shape *shape = &inference_input(inference, node, 0)->shape;
    int64_t start = clamp_axis(node_int(node, "start", 0), shape->rank);
    int64_t end = clamp_axis(node_int(node, "end", shape->rank), shape->rank);
    Tensor extents =
        tensor_of_integers(inference->arena, shape->dims + start, end > start ? end - start : 0);
    inference->facts[node_output(node, 0)] = (Fact){true, extents};
    return true;
}

bool transpose_permutation(const Inference *inference, const Node *node,
                           int permutation[MAX_RANK]) {
    int rank = inference_input(inference, node, 0)->shape.rank;
    const Tensor *perm = node_tensor(node, "perm");
    if (!perm) {
        for (int axis = 0; axis < rank; axis++)
            permutation[axis] = rank - 1 - axis;
        return true;
    }
    if (tensor_count(perm) != rank)
        return INFER_FAIL(inference, "perm has %" PRId64 " axes, and the input has rank %d",
                          tensor_count(perm), rank);
    for (int axis = 0; axis < rank; axis++)
        if (tensor_integer(perm, axis) < 0)
            return INFER_FAIL(inference, "perm has a negative axis");
    return inference_axes(inference, perm, rank, permutation);
}

void permuted_strides(const Shape *shape, const int permutation[MAX_RANK],
                      int64_t strides[MAX_RANK]) {
    for (int axis = 0; axis < shape->rank; axis++)
        strides[axis] = shape_span(shape, permutation[axis] + 1, shape->rank);
}

bool infer_transpose(const Inference *inference, const Node *node) {
    const Shape *input = &inference_input(inference, node, 0)->shape;
    int permutation[MAX_RANK] = {0};
    if (!transpose_permutation(inference, node, permutation))
        return false;
    Shape shape = {.rank = input->rank};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = input->dims[permutation[axis]];
    return inference_set_shape(inference, node, 0, &shape);
}

bool infer_reshape(const Inference *inference, const Node *node) {
    const Shape *input = &inference_input(inference, node, 0)->shape;
    const Tensor *request = inference_input(inference, node, 1);
    if (request->shape.rank != 1)
        return INFER_FAIL(inference, "shape must have rank 1, not %d", request->shape.rank);
    if (tensor_count(request) > MAX_RANK)
        return INFER_FAIL(inference, "rank %" PRId64 " is past the limit of %d",
                          tensor_count(request), MAX_RANK);
    Shape shape = {.rank = (int)tensor_count(request)};
    int free_axis = -1;
    for (int axis = 0; axis < shape.rank; axis++) {
        int64_t extent = tensor_integer(request, axis);
        if (extent == 0 && !node_int(node, "allowzero", 0)) {
            if (axis >= input->rank)
                return INFER_FAIL(inference,
                                  "the 0 at axis %d copies an extent that the input lacks", axis);
            extent = input->dims[axis];
        } else if (extent == -1 && free_axis < 0) {
            free_axis = axis;
            extent = 1;
        }
        shape.dims[axis] = extent;
    }
    if (!shape_check(&shape, inference->status))
        return false;
    int64_t fixed = shape_count(&shape);
    if (free_axis >= 0 && fixed > 0)
        shape.dims[free_axis] = shape_count(input) / fixed;
    if (shape_count(&shape) != shape_count(input) || (free_axis >= 0 && fixed == 0))
        return INFER_FAIL(inference, "cannot reshape %s to %s", shape_text(input).text,
                          integers_text(request->data, (size_t)shape.rank).text);
    return inference_set_shape(inference, node, 0, &shape);
}

int concat_axis(const Node *node, int rank) {
    return (int)clamp_axis(node_int(node, "axis", 0), rank);
}

bool infer_concat(const Inference *inference, const Node *node) {
    const Shape *first = &inference_input(inference, node, 0)->shape;
    int axis;
    if (!inference_axis(inference, node_int(node, "axis", 0), first->rank, &axis))
        return false;
    Shape shape = *first;
    for (size_t position = 1; position < node->inputs.count; position++) {
        const Shape *part = &inference_input(inference, node, position)->shape;
        Shape expected = *first;
        expected.dims[axis] = part->dims[axis];
        if (!shape_equal(part, &expected))
            return INFER_FAIL(inference, "cannot join %s and %s on axis %d", shape_text(first).text,
                              shape_text(part).text, axis);
        shape.dims[axis] += part->dims[axis];
        if (!shape_check(&shape, inference->status))
            return false;
    }
    return inference_set_shape(inference, node, 0, &shape);
}

bool infer_size(const Inference *inference, const Node *node) {
    int64_t count = shape_count(inference_shape(inference, node, 0));
    inference->facts[node_output(node, 0)] =
        (Fact){true, {DTYPE_INT64, .data = arena_copy(inference->arena, &count, sizeof count)}};
    return true;
}

bool infer_flatten(const Inference *inference, const Node *node) {
    const Shape *input = inference_shape(inference, node, 0);
    int axis = input->rank;
    int64_t given = node_int(node, "axis", 1);
    if (given != input->rank && !inference_axis(inference, given, input->rank, &axis))
        return false;
    return inference_set_shape(
        inference, node, 0,
        &(Shape){2, {shape_span(input, 0, axis), shape_span(input, axis, input->rank)}});
}

bool infer_squeeze(const Inference *inference, const Node *node) {
    const Shape *input = inference_shape(inference, node, 0);
    const Tensor *axes = inference_operand(inference, node, 1);
    bool listed[MAX_RANK] = {false};
    if (axes && !inference_mark_axes(inference, axes, input->rank, listed))
        return false;
    Shape shape = {0};
    for (int axis = 0; axis < input->rank; axis++) {
        if (listed[axis] && input->dims[axis] != 1)
            return INFER_FAIL(inference, "cannot squeeze axis %d of %s", axis,
                              shape_text(input).text);
        if (axes && tensor_count(axes) == 0 && input->dims[axis] == 1)
            return INFER_OPEN(inference,
                              "the specification leaves open whether empty axes mean all");
        if (axes ? !listed[axis] : input->dims[axis] != 1)
            shape.dims[shape.rank++] = input->dims[axis];
    }
    return inference_set_shape(inference, node, 0, &shape);
}

bool infer_unsqueeze(const Inference *inference, const Node *node) {
    const Shape *input = inference_shape(inference, node, 0);
    const Tensor *axes = inference_operand(inference, node, 1);
    if (input->rank + tensor_count(axes) > MAX_RANK)
        return INFER_FAIL(inference, "rank %" PRId64 " is past the limit of %d",
                          input->rank + tensor_count(axes), MAX_RANK);
    Shape shape = {input->rank + (int)tensor_count(axes)};
    bool listed[MAX_RANK] = {false};
    if (!inference_mark_axes(inference, axes, shape.rank, listed))
        return false;
    for (int axis = 0, taken = 0; axis < shape.rank; axis++)
        shape.dims[axis] = listed[axis] ? 1 : input->dims[taken++];
    return inference_set_shape(inference, node, 0, &shape);
}

void fold_same_contents(const Inference *inference, const Node *node) {
    inference->facts[node_output(node, 0)].tensor.data = inference_input(inference, node, 0)->data;
}

void fold_concat(const Inference *inference, const Node *node) {
    Tensor *output = inference_new_contents(inference, node);
    int axis = concat_axis(node, output->shape.rank);
    int64_t written = 0;
    for (int64_t row = 0; written < tensor_count(output); row++) {
        for (size_t position = 0; position < node->inputs.count; position++) {
            const Tensor *part = inference_input(inference, node, position);
            int64_t length = shape_span(&part->shape, axis, part->shape.rank);
            for (int64_t i = 0; i < length; i++)
                tensor_copy_element(output, written++, part, row * length + i);
        }
    }
}
