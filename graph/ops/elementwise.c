#include "graph/ops/elementwise.h"

#include <inttypes.h>

static const Choice round_modes[] = {{"up"}, {"down"}, {"nearest"}, {NULL}};

/* saturate and round_mode concern only the 8-bit floats. */
const AttributeSpec cast_attributes[] = {
    {"to", ATTRIBUTE_INT, .required = true},
    {"saturate", ATTRIBUTE_INT, .since = 19},
    {"round_mode", ATTRIBUTE_STRING, .since = 24, .choices = round_modes},
    {NULL},
};

bool type_cast(Model *model, const Node *node, Status *status) {
    int64_t to = node_int(node, "to", DTYPE_NONE);
    if (to <= DTYPE_NONE || to >= DTYPE_LIMIT)
        return FAIL(status, STATUS_INVALID, "to=%" PRId64 " is not a type", to);
    model_value(model, node_output(node, 0))->dtype = (DType)to;
    return true;
}

bool infer_same_shape(const Inference *inference, const Node *node) {
    return inference_set_shape(inference, node, 0, &inference_input(inference, node, 0)->shape);
}

bool infer_broadcast(const Inference *inference, const Node *node) {
    const Shape *left = &inference_input(inference, node, 0)->shape;
    const Shape *right = &inference_input(inference, node, 1)->shape;
    Shape shape;
    if (!shape_broadcast(left, right, &shape))
        return INFER_FAIL(inference, "the shapes %s and %s do not broadcast", shape_text(left).text,
                          shape_text(right).text);
    return inference_set_shape(inference, node, 0, &shape);
}

bool infer_clip(const Inference *inference, const Node *node) {
    /* The text asks for scalars; exporters write the shape [1] as well, and runtimes take it. */
    for (size_t position = 1; position <= 2; position++) {
        const Tensor *bound = inference_input(inference, node, position);
        if (bound && (tensor_count(bound) != 1 || bound->shape.rank > 1))
            return INFER_FAIL(inference, "%s must be a scalar, not %s",
                              op_operand(node->op, position)->name, shape_text(&bound->shape).text);
    }
    return infer_same_shape(inference, node);
}

/* Returns false where the result is undefined. */
typedef bool (*Arithmetic)(int64_t left, int64_t right, int64_t *result);

static void fold_arithmetic(const Inference *inference, const Node *node, Arithmetic arithmetic) {
    const Tensor *left = inference_input(inference, node, 0);
    const Tensor *right = inference_input(inference, node, 1);
    if (dtype_is_float(left->dtype))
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
    if (dtype_is_float(input->dtype))
        return;
    Tensor *output = inference_new_contents(inference, node);
    for (int64_t i = 0; i < tensor_count(output); i++)
        tensor_set_integer(output, i, tensor_integer(input, i));
}
