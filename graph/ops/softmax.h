/* Softmax. */
#pragma once

#include "graph/ops.h"

/* The input seen as [outer,length,inner], normalized along the middle axis. */
typedef struct {
    int64_t outer;
    int64_t length;
    int64_t inner;
} SoftmaxForm;

extern const AttributeSpec softmax_attributes[];

/* Reads the axis as the model's opset means it. Fails if it is out of range. */
bool softmax_form(const Inference *inference, const Node *node, SoftmaxForm *form);

/* The first element of one of the outer * inner rows. Its elements lie `inner` apart. */
static inline int64_t softmax_row_start(const SoftmaxForm *form, int64_t row) {
    return row / form->inner * form->length * form->inner + row % form->inner;
}

bool infer_softmax(const Inference *inference, const Node *node);
