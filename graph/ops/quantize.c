#include "graph/ops/quantize.h"

#include <inttypes.h>

#include "graph/ops/elementwise.h"

const AttributeSpec quantize_attributes[] = {
    {"axis", ATTRIBUTE_INT, .since = 13},
    {"saturate", ATTRIBUTE_INT, .since = 19},
    {"block_size", ATTRIBUTE_INT, .since = 21},
    {"output_dtype", ATTRIBUTE_INT, .since = 21, .names_type = true},
    {"precision", ATTRIBUTE_INT, .since = 23, .names_type = true},
    {NULL},
};
const AttributeSpec dequantize_attributes[] = {
    {"axis", ATTRIBUTE_INT, .since = 13},
    {"block_size", ATTRIBUTE_INT, .since = 21},
    {"output_dtype", ATTRIBUTE_INT, .since = 23, .names_type = true},
    {NULL},
};

bool type_quantize(Model *model, const Node *node, Status *status) {
    DType scale = node_input_dtype(model, node, 1);
    DType zero_point = node_input_dtype(model, node, 2);
    DType output;
    DType precision;
    if (!node_dtype(node, "output_dtype", zero_point ? zero_point : DTYPE_UINT8, &output, status) ||
        !node_dtype(node, "precision", scale, &precision, status))
        return false;
    if (zero_point && zero_point != output)
        return FAIL(status, STATUS_INVALID, "output_dtype is not the zero point's type");
    if (opset_within(model->opset, 19, 23) && scale != node_input_dtype(model, node, 0))
        return FAIL(status, STATUS_INVALID, "x and y_scale must have one type at opset %d",
                    model->opset);
    return type_result(model, node, output, op_operand_dtypes(node->op, 2, model->opset), status);
}

bool type_dequantize(Model *model, const Node *node, Status *status) {
    DType output;
    return node_dtype(node, "output_dtype", node_input_dtype(model, node, 1), &output, status) &&
           type_result(model, node, output,
                       op_operand_dtypes(node->op, 1, model->opset) & DTYPES_FLOAT, status);
}

bool quantize_form(const Inference *inference, const Node *node, QuantizeForm *form) {
    const Shape *input = inference_shape(inference, node, 0);
    const Shape *scale = inference_shape(inference, node, 1);
    int64_t block = node_int(node, "block_size", 0);
    *form = (QuantizeForm){shape_lines(input, 0, 0), 1};
    int64_t named_axis = node_int(node, "axis", 1);
    /* Runtimes take one scale in a vector for a scalar, but to the letter it needs its axis. */
    if (scale->rank == 1 && (named_axis >= input->rank || named_axis < -input->rank))
        inference_note_refusable(inference);
    if (inference->model->opset < 13 || (scale->rank <= 1 && shape_count(scale) == 1))
        return inference_expect_scalar(inference, node, 1) &&
               inference_expect_scalar(inference, node, 2);
    int axis;
    if (!inference_axis(inference, named_axis, input->rank, &axis))
        return false;
    if (block < 0)
        return INFER_FAIL(inference, "block_size=%" PRId64 " is negative", block);
    form->lines = shape_lines(input, axis, axis + 1);
    form->block_stride = 1;
    Shape expected = {1, {input->dims[axis]}};
    if (block > 0) {
        expected = *input;
        expected.dims[axis] = input->dims[axis] / block + (input->dims[axis] % block != 0);
        *form = (QuantizeForm){form->lines, block, expected.dims[axis] * form->lines.inner,
                               form->lines.inner, 1};
    }
    return inference_expect_shape(inference, node, 1, expected) &&
           inference_expect_shape(inference, node, 2, expected);
}

bool infer_quantize(const Inference *inference, const Node *node) {
    QuantizeForm form;
    return quantize_form(inference, node, &form) && infer_same_shape(inference, node);
}

bool infer_dynamic_quantize(const Inference *inference, const Node *node) {
    return infer_same_shape(inference, node) &&
           inference_set_shape(inference, node, 1, &(Shape){0}) &&
           inference_set_shape(inference, node, 2, &(Shape){0});
}
