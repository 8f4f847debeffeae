/* Arithmetic, activations, Clip and Cast. The functions are OpSchema's. */
#pragma once

#include "graph/ops.h"

extern const AttributeSpec cast_attributes[];

bool type_cast(Model *model, const Node *node, Status *status);

bool infer_same_shape(const Inference *inference, const Node *node);
bool infer_broadcast(const Inference *inference, const Node *node);
bool infer_clip(const Inference *inference, const Node *node);

void fold_add(const Inference *inference, const Node *node);
void fold_sub(const Inference *inference, const Node *node);
void fold_mul(const Inference *inference, const Node *node);
void fold_div(const Inference *inference, const Node *node);
void fold_cast(const Inference *inference, const Node *node);
