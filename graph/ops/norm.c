#include "graph/ops/norm.h"

#include <inttypes.h>

#include "graph/ops/elementwise.h"

const AttributeSpec group_norm_attributes[] = {
    {"epsilon", ATTRIBUTE_FLOAT},
    {"num_groups", ATTRIBUTE_INT, .required = true},
    {"stash_type", ATTRIBUTE_INT, .names_type = true, .since = 21},
    {NULL},
};
const AttributeSpec instance_norm_attributes[] = {{"epsilon", ATTRIBUTE_FLOAT}, {NULL}};
const AttributeSpec layer_norm_attributes[] = {
    {"epsilon", ATTRIBUTE_FLOAT},
    {"axis", ATTRIBUTE_INT},
    {"stash_type", ATTRIBUTE_INT, .names_type = true},
    {NULL},
};

const AttributeSpec batch_norm_attributes[] = {
    {"epsilon", ATTRIBUTE_FLOAT},
    {"momentum", ATTRIBUTE_FLOAT},
    {"spatial", ATTRIBUTE_INT, .before = 9},
    {"training_mode", ATTRIBUTE_INT, .since = 14},
    {NULL},
};
const AttributeSpec lp_norm_attributes[] = {{"axis", ATTRIBUTE_INT}, {"p", ATTRIBUTE_INT}, {NULL}};
const AttributeSpec mean_variance_norm_attributes[] = {
    {"axes", ATTRIBUTE_INTS}, {"epsilon", ATTRIBUTE_FLOAT, .since = 29}, {NULL}};
const AttributeSpec lrn_attributes[] = {
    {"size", ATTRIBUTE_INT, .required = true},
    {"alpha", ATTRIBUTE_FLOAT},
    {"beta", ATTRIBUTE_FLOAT},
    {"bias", ATTRIBUTE_FLOAT},
    {NULL},
};
const AttributeSpec dropout_attributes[] = {
    {"ratio", ATTRIBUTE_FLOAT, .before = 12}, {"seed", ATTRIBUTE_INT, .since = 12}, {NULL}};

bool type_norm(Model *model, const Node *node, Status *status) {
    DType stash;
    if (!node_dtype(node, "stash_type", DTYPE_FLOAT32, &stash, status))
        return false;
    if (!dtype_is_float(stash))
        return FAIL(status, STATUS_INVALID, "stash_type cannot be %s", dtype_name(stash));
    node_set_output_dtype(model, node, 0, node_input_dtype(model, node, 1));
    node_set_output_dtype(model, node, 1, stash);
    node_set_output_dtype(model, node, 2, stash);
    return true;
}

bool type_batch_norm(Model *model, const Node *node, Status *status) {
    DType own = node_input_dtype(model, node, 0);
    DType statistics = node_input_dtype(model, node, 3);
    if ((model->opset < 15 && node_input_dtype(model, node, 1) != own) ||
        (model->opset < 14 && statistics != own))
        return FAIL(status, STATUS_INVALID, "its inputs must have one type at opset %d",
                    model->opset);
    for (size_t position = 1; position < node->outputs.count; position++) {
        if (node_output(node, position) == NO_VALUE)
            continue;
        if (model->opset < 14)
            return FAIL(status, STATUS_UNSUPPORTED, "training is implemented from opset 14");
        if (position > 2 || !node_int(node, "training_mode", 0))
            return FAIL(status, STATUS_INVALID, "has more outputs than its mode gives");
        node_set_output_dtype(model, node, position, statistics);
    }
    return true;
}

bool type_dropout(Model *model, const Node *node, Status *status) {
    (void)status;
    if (model->opset >= 10)
        node_set_output_dtype(model, node, 1, DTYPE_BOOL);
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
    if (!inference_expect_shape(inference, node, 1, expected) ||
        !inference_expect_shape(inference, node, 2, expected))
        return false;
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
    return op_attribute(node->op, "axis") ? layer_form(inference, node, form)
                                          : channel_form(inference, node, form);
}

bool infer_norm(const Inference *inference, const Node *node) {
    NormForm form;
    return norm_form(inference, node, &form) &&
           inference_set_shape(inference, node, 0, &inference_input(inference, node, 0)->shape) &&
           inference_set_shape(inference, node, 1, &form.statistics) &&
           inference_set_shape(inference, node, 2, &form.statistics);
}

bool batch_norm_form(const Inference *inference, const Node *node, BatchNormForm *form) {
    if (!inference_expect_rank(inference, node, 0, 1, MAX_RANK))
        return false;
    const Shape *input = inference_shape(inference, node, 0);
    int end = input->rank > 1 && node_int(node, "spatial", 1) ? 2 : input->rank;
    *form = (BatchNormForm){shape_lines(input, 1, end), node_float(node, "epsilon", 1e-5F),
                            node_float(node, "momentum", 0.9F),
                            node_int(node, "training_mode", 0) != 0};
    Shape parameters = {end > 1 ? end - 1 : 1, {1}};
    for (int axis = 1; axis < end; axis++)
        parameters.dims[axis - 1] = input->dims[axis];
    for (size_t position = 1; position < node->inputs.count; position++)
        if (!inference_expect_shape(inference, node, position, parameters))
            return false;
    return true;
}

bool infer_batch_norm(const Inference *inference, const Node *node) {
    BatchNormForm form;
    /* ONNX's checker wants the second output only with the third. */
    if (node->outputs.count == 2)
        inference_note_refusable(inference);
    return batch_norm_form(inference, node, &form) && infer_same_shape(inference, node) &&
           inference_set_shape(inference, node, 1, inference_shape(inference, node, 3)) &&
           inference_set_shape(inference, node, 2, inference_shape(inference, node, 3));
}

bool lp_norm_form(const Inference *inference, const Node *node, Lines *lines) {
    const Shape *input = inference_shape(inference, node, 0);
    int64_t order = node_int(node, "p", 2);
    if (order != 1 && order != 2)
        return INFER_FAIL(inference, "p=%" PRId64 " is neither 1 nor 2", order);
    int axis;
    if (!inference_axis(inference, node_int(node, "axis", -1), input->rank, &axis))
        return false;
    *lines = shape_lines(input, axis, axis + 1);
    return true;
}

bool infer_lp_norm(const Inference *inference, const Node *node) {
    Lines lines;
    return lp_norm_form(inference, node, &lines) && infer_same_shape(inference, node);
}

bool mean_variance_norm_form(const Inference *inference, const Node *node, ReduceForm *form) {
    const Tensor *axes = node_tensor(node, "axes");
    Tensor all_but_channels = {DTYPE_INT64, {1, {3}}, (int64_t[]){0, 2, 3}};
    return reduce_form_along(inference, node, axes ? axes : &all_but_channels, form);
}

bool infer_mean_variance_norm(const Inference *inference, const Node *node) {
    ReduceForm form;
    return mean_variance_norm_form(inference, node, &form) && infer_same_shape(inference, node);
}

LrnForm lrn_form(const Inference *inference, const Node *node) {
    int64_t size = node_int(node, "size", 1);
    return (LrnForm){shape_lines(inference_shape(inference, node, 0), 1, 2),
                     size,
                     (size - 1) / 2,
                     size / 2,
                     node_float(node, "alpha", 1e-4F),
                     node_float(node, "beta", 0.75F),
                     node_float(node, "bias", 1)};
}

bool infer_lrn(const Inference *inference, const Node *node) {
    if (node_int(node, "size", 1) < 1)
        return INFER_FAIL(inference, "size must be positive");
    return inference_expect_rank(inference, node, 0, 2, MAX_RANK) &&
           infer_same_shape(inference, node);
}

bool infer_dropout(const Inference *inference, const Node *node) {
    return infer_clip(inference, node) &&
           inference_set_shape(inference, node, 1, inference_shape(inference, node, 0));
}
