/* Einsum. */
#pragma once

#include "graph/ops.h"

enum { MAX_EINSUM_OPERANDS = 8 };

/* Each output element is a sum, over `summed`, of products with one element of each operand. */
typedef struct {
    int operands;
    Shape output;
    Shape summed;
    int64_t output_strides[MAX_EINSUM_OPERANDS][MAX_RANK];
    int64_t summed_strides[MAX_EINSUM_OPERANDS][MAX_RANK];
} EinsumForm;

/* Parses the equation. Fails if it is malformed or the operands do not fit it. */
bool einsum_form(const Inference *inference, const Node *node, EinsumForm *form);

extern const AttributeSpec einsum_attributes[];

bool infer_einsum(const Inference *inference, const Node *node);
