#include "graph/ops/make.h"

#include <math.h>

#include "graph/ops/elementwise.h"
#include "graph/ops/region.h"

const AttributeSpec range_attributes[] = {
    {"stash_type", ATTRIBUTE_INT, .since = 27, .names_type = true}, {NULL}};
const AttributeSpec constant_of_shape_attributes[] = {{"value", ATTRIBUTE_TENSOR}, {NULL}};
const AttributeSpec eye_like_attributes[] = {
    {"k", ATTRIBUTE_INT}, {"dtype", ATTRIBUTE_INT, .names_type = true}, {NULL}};

Tensor constant_of_shape_value(const Node *node) {
    static const float zero = 0;
    const Tensor *value = node_tensor(node, "value");
    return value ? *value : (Tensor){DTYPE_FLOAT32, .data = (void *)&zero};
}

bool type_constant_of_shape(Model *model, const Node *node, Status *status) {
    Tensor value = constant_of_shape_value(node);
    if (tensor_count(&value) != 1)
        return FAIL(status, STATUS_INVALID, "value must have one element");
    return type_result(model, node, value.dtype, op_dtypes(node->op, model->opset), status);
}

bool type_eye_like(Model *model, const Node *node, Status *status) {
    DType dtype;
    return node_dtype(node, "dtype", node_input_dtype(model, node, 0), &dtype, status) &&
           type_result(model, node, dtype, op_dtypes(node->op, model->opset), status);
}

static double integer_range_length(const Tensor *start, const Tensor *limit, const Tensor *delta) {
    Wide span = tensor_wide(limit, 0) - tensor_wide(start, 0);
    Wide step = tensor_wide(delta, 0);
    if (span == 0 || (span > 0) != (step > 0))
        return 0;
    Wide length = (span > 0 ? span - 1 : span + 1) / step + 1;
    return (double)length;
}

bool infer_range(const Inference *inference, const Node *node) {
    for (size_t position = 0; position < node->inputs.count; position++) {
        if (!inference_expect_scalar(inference, node, position))
            return false;
        if (inference_shape(inference, node, position)->rank > 0)
            inference_note_refusable(inference);
    }
    const Tensor *start = inference_input(inference, node, 0);
    const Tensor *limit = inference_input(inference, node, 1);
    const Tensor *delta = inference_input(inference, node, 2);
    double span = tensor_real(limit, 0) - tensor_real(start, 0);
    double step = tensor_real(delta, 0);
    if (step == 0 || !isfinite(span) || !isfinite(step))
        return INFER_FAIL(inference, "needs finite ends and a delta that is not 0");
    bool is_float = dtype_is_float(start->dtype);
    double length =
        is_float ? fmax(ceil(span / step), 0) : integer_range_length(start, limit, delta);
    if (length > 0x1p48)
        return INFER_FAIL(inference, "the range is past the limit of 2^48 elements");
    if (is_float && start->dtype != DTYPE_FLOAT64 &&
        (fmax(ceil((float)span / step), 0) != length ||
         fmaxf(ceilf((float)span / (float)step), 0) != length))
        return INFER_OPEN(inference, "the length of the range rounds another way in float32");
    return inference_set_shape(inference, node, 0, &(Shape){1, {(int64_t)length}});
}

bool infer_constant_of_shape(const Inference *inference, const Node *node) {
    Shape shape;
    return shape_from_operand(inference, node, 0, &shape) &&
           inference_set_shape(inference, node, 0, &shape);
}

bool infer_eye_like(const Inference *inference, const Node *node) {
    return inference_expect_rank(inference, node, 0, 2, 2) && infer_same_shape(inference, node);
}
