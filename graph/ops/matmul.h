/* Matrix products, and Det. */
#pragma once

#include "graph/ops.h"

/* MatMul or Gemm as a batch of products of [rows,depth] by [depth,columns]. */
typedef struct {
    Shape batch;
    Shape left_batch;
    Shape right_batch;
    int64_t rows;
    int64_t depth;
    int64_t columns;
    bool left_transposed;
    bool right_transposed;
    float alpha;
    float beta;
    Shape output; /* without the axis of a rank-1 operand */
} MatMulForm;

extern const AttributeSpec gemm_attributes[];
extern const AttributeSpec grouped_matmul_attributes[];

/* Reads a node's operand shapes and attributes. Fails if they do not fit. */
bool matmul_form(const Inference *inference, const Node *node, MatMulForm *form);

/* The same for factors of other shapes than its first two inputs'. */
bool matmul_form_of(const Inference *inference, const Node *node, const Shape *left,
                    const Shape *right, MatMulForm *form);

bool infer_grouped_matmul(const Inference *inference, const Node *node);
bool infer_determinant(const Inference *inference, const Node *node);
bool infer_matmul(const Inference *inference, const Node *node);
