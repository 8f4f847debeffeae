/* Each operator's reference. Shapes are inferred before it is called, and some output has elements.
 */
#pragma once

#include "reference/evaluate.h"

typedef bool (*Evaluator)(Evaluation *evaluation, const Node *node);

/* ops/elementwise.c */
bool evaluate_add(Evaluation *evaluation, const Node *node);
bool evaluate_sub(Evaluation *evaluation, const Node *node);
bool evaluate_mul(Evaluation *evaluation, const Node *node);
bool evaluate_div(Evaluation *evaluation, const Node *node);

/* ops/activation.c */
bool evaluate_sqrt(Evaluation *evaluation, const Node *node);
bool evaluate_relu(Evaluation *evaluation, const Node *node);
bool evaluate_sigmoid(Evaluation *evaluation, const Node *node);
bool evaluate_tanh(Evaluation *evaluation, const Node *node);
bool evaluate_clip(Evaluation *evaluation, const Node *node);

/* ops/cast.c */
bool evaluate_cast(Evaluation *evaluation, const Node *node);

/* ops/layout.c */
bool evaluate_constant(Evaluation *evaluation, const Node *node);
bool evaluate_same_elements(Evaluation *evaluation, const Node *node);
bool evaluate_transpose(Evaluation *evaluation, const Node *node);
bool evaluate_concat(Evaluation *evaluation, const Node *node);

/* ops/matmul.c */
bool evaluate_matmul(Evaluation *evaluation, const Node *node);

/* ops/reduce.c */
bool evaluate_reduce_sum(Evaluation *evaluation, const Node *node);
bool evaluate_reduce_mean(Evaluation *evaluation, const Node *node);

/* ops/softmax.c */
bool evaluate_softmax(Evaluation *evaluation, const Node *node);

/* ops/norm.c */
bool evaluate_norm(Evaluation *evaluation, const Node *node);

/* ops/resize.c */
bool evaluate_resize(Evaluation *evaluation, const Node *node);
