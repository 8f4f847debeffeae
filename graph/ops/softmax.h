/* Softmax, LogSoftmax and Hardmax. */
#pragma once

#include "graph/ops.h"

/* The rows that are normalized. */
typedef Lines SoftmaxForm;

extern const AttributeSpec softmax_attributes[];

/* Reads the axis as the model's opset means it. Fails if it is out of range. */
bool softmax_form(const Inference *inference, const Node *node, SoftmaxForm *form);

bool infer_softmax(const Inference *inference, const Node *node);
