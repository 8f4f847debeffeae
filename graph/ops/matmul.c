#include "graph/ops/matmul.h"

const AttributeSpec gemm_attributes[] = {
    {"alpha", ATTRIBUTE_FLOAT},
    {"beta", ATTRIBUTE_FLOAT},
    {"transA", ATTRIBUTE_INT},
    {"transB", ATTRIBUTE_INT},
    {NULL},
};

const AttributeSpec grouped_matmul_attributes[] = {{"transB", ATTRIBUTE_INT}, {NULL}};

static Shape batch_of(const Shape *operand) {
    Shape batch = *operand;
    batch.rank = operand->rank > 2 ? operand->rank - 2 : 0;
    return batch;
}

bool matmul_form_of(const Inference *inference, const Node *node, const Shape *left,
                    const Shape *right, MatMulForm *form) {
    bool is_gemm = op_attribute(node->op, "beta") != NULL;
    const Tensor *bias = is_gemm ? inference_input(inference, node, 2) : NULL;
    bool takes_any_left = node->op == OP_GEMM && inference->model->opset >= 29;
    if (left->rank == 0 || right->rank == 0 ||
        (is_gemm && (right->rank != 2 || (left->rank != 2 && !takes_any_left))))
        return INFER_FAIL(inference, "cannot multiply ranks %d and %d", left->rank, right->rank);
    *form = (MatMulForm){
        .left_batch = batch_of(left),
        .right_batch = batch_of(right),
        .left_transposed = left->rank > 1 && node_int(node, "transA", 0) != 0,
        .right_transposed = right->rank > 1 && node_int(node, "transB", 0) != 0,
        .alpha = node_float(node, "alpha", 1),
        .beta = node_float(node, "beta", 1),
    };
    const int64_t *left_matrix = left->dims + form->left_batch.rank;
    const int64_t *right_matrix = right->dims + form->right_batch.rank;
    form->rows = left->rank == 1 ? 1 : left_matrix[form->left_transposed];
    form->depth = left->rank == 1 ? left_matrix[0] : left_matrix[!form->left_transposed];
    form->columns = right->rank == 1 ? 1 : right_matrix[!form->right_transposed];
    if (form->depth != right_matrix[form->right_transposed] ||
        !shape_broadcast(&form->left_batch, &form->right_batch, &form->batch))
        return INFER_FAIL(inference, "cannot multiply %s by %s", shape_text(left).text,
                          shape_text(right).text);
    form->output = form->batch;
    if (left->rank > 1)
        form->output.dims[form->output.rank++] = form->rows;
    if (right->rank > 1)
        form->output.dims[form->output.rank++] = form->columns;
    if (bias && !shape_broadcasts_to(&bias->shape, &form->output))
        return INFER_FAIL(inference, "C of shape %s does not broadcast to %s",
                          shape_text(&bias->shape).text, shape_text(&form->output).text);
    return true;
}

bool matmul_form(const Inference *inference, const Node *node, MatMulForm *form) {
    return matmul_form_of(inference, node, inference_shape(inference, node, 0),
                          inference_shape(inference, node, 1), form);
}

bool infer_matmul(const Inference *inference, const Node *node) {
    MatMulForm form;
    return matmul_form(inference, node, &form) &&
           inference_set_shape(inference, node, 0, &form.output);
}

bool infer_grouped_matmul(const Inference *inference, const Node *node) {
    if (!inference_expect_rank(inference, node, 0, 2, 2) ||
        !inference_expect_rank(inference, node, 1, 3, 3) ||
        !inference_expect_rank(inference, node, 2, 2, 2))
        return false;
    const int64_t *weights = inference_shape(inference, node, 1)->dims;
    const int64_t *picks = inference_shape(inference, node, 2)->dims;
    bool transposed = node_int(node, "transB", 0) != 0;
    int64_t columns = weights[2 - transposed];
    return inference_expect_shape(inference, node, 0,
                                  (Shape){2, {picks[0], weights[1 + transposed]}}) &&
           inference_expect_shape(inference, node, 3, (Shape){2, {weights[0], columns}}) &&
           inference_set_shape(inference, node, 0, &(Shape){3, {picks[0], picks[1], columns}});
}

bool infer_determinant(const Inference *inference, const Node *node) {
    const Shape *input = inference_shape(inference, node, 0);
    if (input->rank < 2 || input->dims[input->rank - 1] != input->dims[input->rank - 2])
        return INFER_FAIL(inference, "%s does not hold square matrices", shape_text(input).text);
    Shape batch = batch_of(input);
    return inference_set_shape(inference, node, 0, &batch);
}
