/* Operators that make a tensor from a few numbers. */
#pragma once

#include "graph/ops.h"

/* The one element that a checked ConstantOfShape repeats. */
Tensor constant_of_shape_value(const Node *node);

extern const AttributeSpec range_attributes[];
extern const AttributeSpec constant_of_shape_attributes[];
extern const AttributeSpec eye_like_attributes[];

bool type_constant_of_shape(Model *model, const Node *node, Status *status);
bool type_eye_like(Model *model, const Node *node, Status *status);

bool infer_range(const Inference *inference, const Node *node);
bool infer_constant_of_shape(const Inference *inference, const Node *node);
bool infer_eye_like(const Inference *inference, const Node *node);
