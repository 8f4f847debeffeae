#include "graph/ops/elementwise.h"

#include <float.h>
#include <inttypes.h>

static const Choice round_modes[] = {{"up"}, {"down"}, {"nearest"}, {NULL}};

/* saturate and round_mode concern only the 8-bit floats. */
const AttributeSpec cast_attributes[] = {
    {"to", ATTRIBUTE_INT, .required = true, .names_type = true},
    {"saturate", ATTRIBUTE_INT, .since = 19},
    {"round_mode", ATTRIBUTE_STRING, .since = 24, .choices = round_modes},
    {NULL},
};

const AttributeSpec bit_cast_attributes[] = {
    {"to", ATTRIBUTE_INT, .required = true, .names_type = true}, {NULL}};
const AttributeSpec cast_like_attributes[] = {
    {"saturate", ATTRIBUTE_INT, .since = 19},
    {"round_mode", ATTRIBUTE_STRING, .since = 24, .choices = round_modes},
    {NULL},
};
const AttributeSpec clip_attributes[] = {
    {"min", ATTRIBUTE_FLOAT, .before = 11},
    {"max", ATTRIBUTE_FLOAT, .before = 11},
    {NULL},
};
const AttributeSpec is_inf_attributes[] = {
    {"detect_negative", ATTRIBUTE_INT}, {"detect_positive", ATTRIBUTE_INT}, {NULL}};
const AttributeSpec alpha_attributes[] = {{"alpha", ATTRIBUTE_FLOAT}, {NULL}};
const AttributeSpec selu_attributes[] = {
    {"alpha", ATTRIBUTE_FLOAT}, {"gamma", ATTRIBUTE_FLOAT}, {NULL}};
const AttributeSpec hard_sigmoid_attributes[] = {
    {"alpha", ATTRIBUTE_FLOAT}, {"beta", ATTRIBUTE_FLOAT}, {NULL}};
const AttributeSpec shrink_attributes[] = {
    {"lambd", ATTRIBUTE_FLOAT}, {"bias", ATTRIBUTE_FLOAT}, {NULL}};
const AttributeSpec mod_attributes[] = {{"fmod", ATTRIBUTE_INT}, {NULL}};

static const Choice approximations[] = {{"none"}, {"tanh"}, {NULL}};
static const Choice directions[] = {{"LEFT"}, {"RIGHT"}, {NULL}};
const AttributeSpec gelu_attributes[] = {
    {"approximate", ATTRIBUTE_STRING, .choices = approximations}, {NULL}};
const AttributeSpec bit_shift_attributes[] = {
    {"direction", ATTRIBUTE_STRING, .required = true, .choices = directions}, {NULL}};

/* The defaults of the attributes, in the order of each operator's schema. */
static const Coefficients defaults[OP_COUNT] = {
    [OP_CLIP] = {-FLT_MAX, FLT_MAX},
    [OP_IS_INF] = {1, 1},
    [OP_LEAKY_RELU] = {0.01F},
    [OP_ELU] = {1},
    [OP_CELU] = {1},
    [OP_SELU] = {1.67326319217681884765625F, 1.05070102214813232421875F},
    [OP_HARD_SIGMOID] = {0.2F, 0.5F},
    [OP_SWISH] = {1},
    [OP_SWIGLU] = {1},
    [OP_QUICK_GELU] = {1.702F},
    [OP_FAST_GELU] = {1},
    [OP_SHRINK] = {0.5F, 0},
    [OP_THRESHOLDED_RELU] = {1},
};

static float coefficient(const Node *node, const AttributeSpec *spec, float fallback) {
    if (spec->type == ATTRIBUTE_STRING)
        return (float)node_choice(node, spec->name);
    if (spec->type == ATTRIBUTE_INT)
        return node_int(node, spec->name, (int64_t)fallback) != 0 ? 1 : 0;
    return node_float(node, spec->name, fallback);
}

Coefficients elementwise_coefficients(const Node *node) {
    const AttributeSpec *specs = op_schema(node->op)->attributes;
    Coefficients coefficients = defaults[node->op];
    if (specs)
        coefficients.first = coefficient(node, &specs[0], coefficients.first);
    if (specs && specs[1].name)
        coefficients.second = coefficient(node, &specs[1], coefficients.second);
    return coefficients;
}

bool type_result(Model *model, const Node *node, DType dtype, DTypeSet allowed, Status *status) {
    if (dtype_in(dtype, DTYPES_ALL & ~allowed))
        return FAIL(status, STATUS_INVALID, "cannot give the type %s at opset %d",
                    dtype_name(dtype), model->opset);
    node_set_output_dtype(model, node, 0, dtype);
    return true;
}

bool type_all_outputs(Model *model, const Node *node, Status *status) {
    (void)model;
    if (value_ids_contain(&node->outputs, NO_VALUE) ||
        (int64_t)node->outputs.count <= op_schema(node->op)->optional_outputs)
        return FAIL(status, STATUS_INVALID, "lacks one of its outputs");
    return true;
}

bool type_identity(Model *model, const Node *node, Status *status) {
    (void)status;
    node_set_output_container(model, node, 0, node_input_container(model, node, 0));
    return true;
}

bool type_cast(Model *model, const Node *node, Status *status) {
    DType to;
    return node_dtype(node, "to", DTYPE_NONE, &to, status) &&
           type_result(model, node, to, op_dtypes(node->op, model->opset), status);
}

bool type_cast_like(Model *model, const Node *node, Status *status) {
    return type_result(model, node, node_input_dtype(model, node, 1), DTYPES_ALL, status);
}

bool type_pow(Model *model, const Node *node, Status *status) {
    if (model->opset < 12 && node_input_dtype(model, node, 0) != node_input_dtype(model, node, 1))
        return FAIL(status, STATUS_INVALID, "its inputs must have one type before opset 12");
    return true;
}

bool type_mod(Model *model, const Node *node, Status *status) {
    int64_t truncates = node_int(node, "fmod", 0);
    if (truncates != 0 && truncates != 1)
        return FAIL(status, STATUS_INVALID, "fmod=%" PRId64 " is neither 0 nor 1", truncates);
    if (!truncates && model->opset < 28 && dtype_is_float(node_input_dtype(model, node, 0)))
        return FAIL(status, STATUS_INVALID, "floats need fmod=1 before opset 28");
    return true;
}

bool infer_same_shape(const Inference *inference, const Node *node) {
    return inference_set_shape(inference, node, 0, &inference_input(inference, node, 0)->shape);
}

bool infer_broadcast(const Inference *inference, const Node *node) {
    Shape shape = *inference_shape(inference, node, 0);
    for (size_t position = 1; position < node->inputs.count; position++) {
        const Shape *next = inference_shape(inference, node, position);
        if (!shape_broadcast(&shape, next, &shape))
            return INFER_FAIL(inference, "the shapes %s and %s do not broadcast",
                              shape_text(&shape).text, shape_text(next).text);
    }
    return inference_set_shape(inference, node, 0, &shape);
}

bool infer_variadic(const Inference *inference, const Node *node) {
    for (size_t position = 1; inference->model->opset < 8 && position < node->inputs.count;
         position++)
        if (!inference_expect_shape(inference, node, position,
                                    *inference_shape(inference, node, 0)))
            return false;
    return infer_broadcast(inference, node);
}

bool infer_prelu(const Inference *inference, const Node *node) {
    const Shape *input = inference_shape(inference, node, 0);
    const Shape *slope = inference_shape(inference, node, 1);
    if (!shape_broadcasts_to(slope, input))
        return INFER_FAIL(inference, "slope of shape %s does not broadcast to %s",
                          shape_text(slope).text, shape_text(input).text);
    return infer_same_shape(inference, node);
}

bool infer_clip(const Inference *inference, const Node *node) {
    return inference_expect_scalar(inference, node, 1) &&
           inference_expect_scalar(inference, node, 2) && infer_same_shape(inference, node);
}

/* Returns false where the result is undefined. */
typedef bool (*Arithmetic)(int64_t left, int64_t right, int64_t *result);

static void fold_arithmetic(const Inference *inference, const Node *node, Arithmetic arithmetic) {
    const Tensor *left = inference_input(inference, node, 0);
    const Tensor *right = inference_input(inference, node, 1);
    if (dtype_is_float(left->dtype) || left->dtype == DTYPE_UINT64)
        return;
    Tensor *output = inference_new_contents(inference, node);
    Walk walk = walk_broadcast(&output->shape, &left->shape, &right->shape);
    for (int64_t i = 0; i < tensor_count(output); i++, walk_next(&walk)) {
        int64_t result;
        if (!arithmetic(tensor_integer(left, walk.offset[0]), tensor_integer(right, walk.offset[1]),
                        &result) ||
            dtype_wrap(output->dtype, result) != result) {
            output->data = NULL;
            return;
        }
        tensor_set_integer(output, i, result);
    }
}

static bool add(int64_t left, int64_t right, int64_t *result) {
    return !__builtin_add_overflow(left, right, result);
}

static bool subtract(int64_t left, int64_t right, int64_t *result) {
    return !__builtin_sub_overflow(left, right, result);
}

static bool multiply(int64_t left, int64_t right, int64_t *result) {
    return !__builtin_mul_overflow(left, right, result);
}

static bool divide(int64_t left, int64_t right, int64_t *result) {
    if (right == 0 || (left == INT64_MIN && right == -1))
        return false;
    *result = left / right;
    return true;
}

void fold_add(const Inference *inference, const Node *node) {
    fold_arithmetic(inference, node, add);
}

void fold_sub(const Inference *inference, const Node *node) {
    fold_arithmetic(inference, node, subtract);
}

void fold_mul(const Inference *inference, const Node *node) {
    fold_arithmetic(inference, node, multiply);
}

void fold_div(const Inference *inference, const Node *node) {
    fold_arithmetic(inference, node, divide);
}

void fold_cast(const Inference *inference, const Node *node) {
    const Tensor *input = inference_input(inference, node, 0);
    if (dtype_is_float(input->dtype) || input->dtype == DTYPE_UINT64 ||
        dtype_in(model_value(inference->model, node_output(node, 0))->dtype, DTYPES_SMALL_FLOAT))
        return;
    Tensor *output = inference_new_contents(inference, node);
    for (int64_t i = 0; i < tensor_count(output); i++)
        tensor_set_integer(output, i, tensor_integer(input, i));
}

bool infer_gated(const Inference *inference, const Node *node) {
    return inference_expect_shape(inference, node, 1, *inference_shape(inference, node, 0)) &&
           infer_same_shape(inference, node);
}

bool type_bit_cast(Model *model, const Node *node, Status *status) {
    if (!type_cast(model, node, status))
        return false;
    DType from = node_input_dtype(model, node, 0);
    DType to = model_value(model, node_output(node, 0))->dtype;
    return dtype_bits(from) == dtype_bits(to) ||
           FAIL(status, STATUS_INVALID, "%s and %s differ in width", dtype_name(from),
                dtype_name(to));
}
