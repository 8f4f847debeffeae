/* Operators that work element by element. Most functions are OpSchema's. */
#pragma once

#include "graph/ops.h"

/* An operator's attributes as numbers, in the order of its schema: alpha and then beta or gamma;
 * Shrink's lambd and bias; Clip's min and max before opset 11; IsInf's negative and positive. A
 * flag is 0 or 1, and so are Gelu's tanh and BitShift's RIGHT. */
typedef struct {
    float first;
    float second;
} Coefficients;

/* Reads them, with their defaults. */
Coefficients elementwise_coefficients(const Node *node);

/* Sets the first output's type. Fails if it is one that we have and `allowed` lacks. */
bool type_result(Model *model, const Node *node, DType dtype, DTypeSet allowed, Status *status);

extern const AttributeSpec cast_attributes[];
extern const AttributeSpec bit_cast_attributes[];
extern const AttributeSpec cast_like_attributes[];
extern const AttributeSpec clip_attributes[];
extern const AttributeSpec is_inf_attributes[];
extern const AttributeSpec alpha_attributes[];
extern const AttributeSpec selu_attributes[];
extern const AttributeSpec hard_sigmoid_attributes[];
extern const AttributeSpec shrink_attributes[];
extern const AttributeSpec gelu_attributes[];
extern const AttributeSpec mod_attributes[];
extern const AttributeSpec bit_shift_attributes[];

bool type_all_outputs(Model *model, const Node *node, Status *status);
bool type_identity(Model *model, const Node *node, Status *status);
bool type_bit_cast(Model *model, const Node *node, Status *status);
bool type_cast(Model *model, const Node *node, Status *status);
bool type_cast_like(Model *model, const Node *node, Status *status);
bool type_pow(Model *model, const Node *node, Status *status);
bool type_mod(Model *model, const Node *node, Status *status);

bool infer_same_shape(const Inference *inference, const Node *node);
bool infer_broadcast(const Inference *inference, const Node *node);
bool infer_variadic(const Inference *inference, const Node *node);
bool infer_gated(const Inference *inference, const Node *node);
bool infer_prelu(const Inference *inference, const Node *node);
bool infer_clip(const Inference *inference, const Node *node);

void fold_add(const Inference *inference, const Node *node);
void fold_sub(const Inference *inference, const Node *node);
void fold_mul(const Inference *inference, const Node *node);
void fold_div(const Inference *inference, const Node *node);
void fold_cast(const Inference *inference, const Node *node);
