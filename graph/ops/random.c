#include "graph/ops/random.h"

#include "graph/ops/elementwise.h"

/* clang-format off */
#define DRAW {"dtype", ATTRIBUTE_INT, .names_type = true}, {"seed", ATTRIBUTE_FLOAT}
#define SHAPE {"shape", ATTRIBUTE_INTS, .required = true}
#define NORMAL {"mean", ATTRIBUTE_FLOAT}, {"scale", ATTRIBUTE_FLOAT}
#define UNIFORM {"low", ATTRIBUTE_FLOAT}, {"high", ATTRIBUTE_FLOAT}
/* clang-format on */

const AttributeSpec bernoulli_attributes[] = {DRAW, {NULL}};
const AttributeSpec multinomial_attributes[] = {DRAW, {"sample_size", ATTRIBUTE_INT}, {NULL}};
const AttributeSpec normal_attributes[] = {DRAW, NORMAL, SHAPE, {NULL}};
const AttributeSpec normal_like_attributes[] = {DRAW, NORMAL, {NULL}};
const AttributeSpec uniform_attributes[] = {DRAW, UNIFORM, SHAPE, {NULL}};
const AttributeSpec uniform_like_attributes[] = {DRAW, UNIFORM, {NULL}};

Distribution distribution_of(const Node *node) {
    if (op_attribute(node->op, "mean"))
        return (Distribution){LAW_NORMAL, node_float(node, "mean", 0),
                              node_float(node, "scale", 1)};
    if (op_attribute(node->op, "low"))
        return (Distribution){LAW_UNIFORM, node_float(node, "low", 0), node_float(node, "high", 1)};
    return (Distribution){node->op == OP_BERNOULLI ? LAW_BERNOULLI : LAW_MULTINOMIAL};
}

DTypeSet drawn_dtypes(OpKind op, int opset) {
    return op == OP_BERNOULLI     ? DTYPES_ORDINARY
           : op == OP_MULTINOMIAL ? DTYPES_INDEX
                                  : op_dtypes(OP_RANDOM_NORMAL, opset);
}

bool type_random(Model *model, const Node *node, Status *status) {
    DType usual = node->op == OP_MULTINOMIAL ? DTYPE_INT32
                  : node->inputs.count > 0   ? node_input_dtype(model, node, 0)
                                             : DTYPE_FLOAT32;
    DType dtype;
    return node_dtype(node, "dtype", usual, &dtype, status) &&
           type_result(model, node, dtype, drawn_dtypes(node->op, model->opset), status);
}

bool infer_random(const Inference *inference, const Node *node) {
    const Tensor *extents = node_tensor(node, "shape");
    Shape output = extents ? (Shape){0} : *inference_shape(inference, node, 0);
    if (extents && !inference_append(inference, &output, extents->data, tensor_count(extents)))
        return false;
    if (node->op == OP_MULTINOMIAL) {
        if (output.rank != 2 || output.dims[1] == 0)
            return INFER_FAIL(inference, "cannot draw from %s", shape_text(&output).text);
        output.dims[1] = 1;
        if (!inference_read_attribute(inference, node, "sample_size", 1, INT32_MAX,
                                      &output.dims[1]))
            return false;
    }
    return inference_set_shape(inference, node, 0, &output);
}
