/* Operators that move or make elements without computing. Most functions are OpSchema's. */
#pragma once

#include "graph/ops.h"

extern const AttributeSpec constant_attributes[];
extern const AttributeSpec transpose_attributes[];
extern const AttributeSpec reshape_attributes[];
extern const AttributeSpec concat_attributes[];
extern const AttributeSpec shape_attributes[];
extern const AttributeSpec axis_attributes[];
extern const AttributeSpec squeeze_attributes[];
extern const AttributeSpec unsqueeze_attributes[];

/* The value of a checked Constant node, in whichever attribute it is given. */
Tensor constant_value(const Node *node);

/* For each output axis of a Transpose, the input axis that it comes from. */
bool transpose_permutation(const Inference *inference, const Node *node, int permutation[MAX_RANK]);

/* The strides that read a tensor of `shape` in the order of its transpose. */
void permuted_strides(const Shape *shape, const int permutation[MAX_RANK],
                      int64_t strides[MAX_RANK]);

/* The axis of a Concat whose shapes were inferred. */
int concat_axis(const Node *node, int rank);

bool type_constant(Model *model, const Node *node, Status *status);

/* These three set the contents as well. */
bool infer_constant(const Inference *inference, const Node *node);
bool infer_shape(const Inference *inference, const Node *node);
bool infer_size(const Inference *inference, const Node *node);

bool infer_transpose(const Inference *inference, const Node *node);
bool infer_reshape(const Inference *inference, const Node *node);
bool infer_concat(const Inference *inference, const Node *node);
bool infer_flatten(const Inference *inference, const Node *node);
bool infer_squeeze(const Inference *inference, const Node *node);
bool infer_unsqueeze(const Inference *inference, const Node *node);

void fold_same_contents(const Inference *inference, const Node *node);
void fold_concat(const Inference *inference, const Node *node);
