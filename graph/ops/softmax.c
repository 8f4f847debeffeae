#include "graph/ops/softmax.h"

const AttributeSpec softmax_attributes[] = {{"axis", ATTRIBUTE_INT}, {NULL}};

bool softmax_form(const Inference *inference, const Node *node, SoftmaxForm *form) {
    const Shape *shape = &inference_input(inference, node, 0)->shape;
    /* Before opset 13, the axis and all after it are flattened into one. */
    bool flattens = inference->model->opset < 13;
    int axis;
    if (!inference_axis(inference, node_int(node, "axis", flattens ? 1 : -1), shape->rank, &axis))
        return false;
    *form = shape_lines(shape, axis, flattens ? shape->rank : axis + 1);
    return true;
}

bool infer_softmax(const Inference *inference, const Node *node) {
    SoftmaxForm form;
    return softmax_form(inference, node, &form) &&
           inference_set_shape(inference, node, 0, &inference_input(inference, node, 0)->shape);
}
