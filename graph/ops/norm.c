#include "graph/ops/norm.h"

#include <inttypes.h>

const AttributeSpec group_norm_attributes[] = {
    {"epsilon", ATTRIBUTE_FLOAT},
    {"num_groups", ATTRIBUTE_INT, .required = true},
    {"stash_type", ATTRIBUTE_INT, .since = 21},
    {NULL},
};
const AttributeSpec instance_norm_attributes[] = {{"epsilon", ATTRIBUTE_FLOAT}, {NULL}};
const AttributeSpec layer_norm_attributes[] = {
    {"epsilon", ATTRIBUTE_FLOAT},
    {"axis", ATTRIBUTE_INT},
    {"stash_type", ATTRIBUTE_INT},
    {NULL},
};

bool type_norm(Model *model, const Node *node, Status *status) {
    int64_t stash_type = node_int(node, "stash_type", DTYPE_FLOAT32);
    if (stash_type != DTYPE_FLOAT32)
        return FAIL(status, STATUS_UNSUPPORTED, "stash_type=%" PRId64 " is not implemented",
                    stash_type);
    for (size_t position = 1; position < node->outputs.count; position++)
        if (node_output(node, position) != NO_VALUE)
            model_value(model, node_output(node, position))->dtype = DTYPE_FLOAT32;
    return true;
}

static bool layer_form(const Inference *inference, const Node *node, NormForm *form) {
    const Shape *input = &inference_input(inference, node, 0)->shape;
    const Tensor *bias = inference_input(inference, node, 2);
    int axis;
    if (!inference_axis(inference, node_int(node, "axis", -1), input->rank, &axis))
        return false;
    form->groups = shape_span(input, 0, axis);
    form->length = form->channel_length = shape_span(input, axis, input->rank);
    form->view = form->statistics = *input;
    for (int reduced = axis; reduced < input->rank; reduced++)
        form->statistics.dims[reduced] = 1;
    form->scale = inference_input(inference, node, 1)->shape;
    form->bias = bias ? bias->shape : (Shape){0};
    if (!shape_broadcasts_to(&form->scale, input) || !shape_broadcasts_to(&form->bias, input))
        return INFER_FAIL(inference, "Scale %s and B %s must broadcast to %s",
                          shape_text(&form->scale).text, shape_text(&form->bias).text,
                          shape_text(input).text);
    return true;
}

static bool channel_form(const Inference *inference, const Node *node, NormForm *form) {
    const Shape *input = &inference_input(inference, node, 0)->shape;
    if (input->rank < 2)
        return INFER_FAIL(inference, "the input needs a batch and a channel axis, and has rank %d",
                          input->rank);
    if (input->rank == 2 && node->op == OP_INSTANCE_NORM)
        return FAIL(inference->status, STATUS_UNDECIDED,
                    "the specification leaves open an input with no axis after the channels");
    int64_t channels = input->dims[1];
    int64_t groups = node_int(node, "num_groups", channels > 0 ? channels : 1);
    if (groups < 1 || channels % groups != 0)
        return INFER_FAIL(inference, "num_groups=%" PRId64 " does not divide %" PRId64 " channels",
                          groups, channels);
    bool one_scale_a_group = node->op == OP_GROUP_NORM && inference->model->opset < 21;
    Shape expected = {1, {one_scale_a_group ? groups : channels}};
    for (size_t position = 1; position <= 2; position++) {
        const Shape *given = &inference_input(inference, node, position)->shape;
        if (!shape_equal(given, &expected))
            return INFER_FAIL(inference, "%s must have the shape %s, not %s",
                              op_operand(node->op, position)->name, shape_text(&expected).text,
                              shape_text(given).text);
    }
    form->groups = channels > 0 ? input->dims[0] * groups : 0;
    form->channel_length = shape_span(input, 2, input->rank);
    form->length = channels / groups * form->channel_length;
    form->view = (Shape){3,
                         {input->dims[0], expected.dims[0],
                          one_scale_a_group ? form->length : form->channel_length}};
    form->scale = form->bias = (Shape){2, {expected.dims[0], 1}};
    return true;
}

bool norm_form(const Inference *inference, const Node *node, NormForm *form) {
    *form = (NormForm){.epsilon = node_float(node, "epsilon", 1e-5F)};
    return node->op == OP_LAYER_NORM ? layer_form(inference, node, form)
                                     : channel_form(inference, node, form);
}

bool infer_norm(const Inference *inference, const Node *node) {
    NormForm form;
    return norm_form(inference, node, &form) &&
           inference_set_shape(inference, node, 0, &inference_input(inference, node, 0)->shape) &&
           inference_set_shape(inference, node, 1, &form.statistics) &&
           inference_set_shape(inference, node, 2, &form.statistics);
}
