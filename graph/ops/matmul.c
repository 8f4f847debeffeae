#include "graph/ops/matmul.h"

const AttributeSpec gemm_attributes[] = {
    {"alpha", ATTRIBUTE_FLOAT},
    {"beta", ATTRIBUTE_FLOAT},
    {"transA", ATTRIBUTE_INT},
    {"transB", ATTRIBUTE_INT},
    {NULL},
};

static Shape batch_of(const Shape *operand) {
    Shape batch = *operand;
    batch.rank = operand->rank > 2 ? operand->rank - 2 : 0;
    return batch;
}

bool matmul_form(const Inference *inference, const Node *node, MatMulForm *form) {
    const Shape *left = &inference_input(inference, node, 0)->shape;
    const Shape *right = &inference_input(inference, node, 1)->shape;
    const Tensor *bias = node->op == OP_GEMM ? inference_input(inference, node, 2) : NULL;
    if (node->op == OP_GEMM && inference->model->opset >= 29 && left->rank != 2)
        return FAIL(inference->status, STATUS_UNSUPPORTED, "an A of rank %d is not implemented",
                    left->rank);
    if (node->op == OP_GEMM ? left->rank != 2 || right->rank != 2
                            : left->rank == 0 || right->rank == 0)
        return INFER_FAIL(inference, "cannot multiply ranks %d and %d", left->rank, right->rank);
    *form = (MatMulForm){
        .left_batch = batch_of(left),
        .right_batch = batch_of(right),
        .left_transposed = node_int(node, "transA", 0) != 0,
        .right_transposed = node_int(node, "transB", 0) != 0,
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

bool infer_matmul(const Inference *inference, const Node *node) {
    MatMulForm form;
    return matmul_form(inference, node, &form) &&
           inference_set_shape(inference, node, 0, &form.output);
}
