/* Reductions. */
#pragma once

#include "graph/ops.h"

/* The input's axes split in two, each part with its strides in the input. */
typedef struct {
    Shape kept;
    Shape reduced;
    int64_t kept_strides[MAX_RANK];
    int64_t reduced_strides[MAX_RANK];
    Shape output;
} ReduceForm;

/* An operator along one axis, which gives `count` elements for each line of its input. */
typedef struct {
    int axis;
    Lines lines;
    int64_t count;
    Shape output;
} LineForm;

/* Reads the axes, from the attribute or from the input. Fails if they do not fit. */
bool reduce_form(const Inference *inference, const Node *node, ReduceForm *form);

/* The same with given axes. None, or NULL, means all. */
bool reduce_form_along(const Inference *inference, const Node *node, const Tensor *axes,
                       ReduceForm *form);

/* These read a node's axis and count. They fail if those do not fit. */
bool arg_extreme_form(const Inference *inference, const Node *node, LineForm *form);
bool cum_sum_form(const Inference *inference, const Node *node, LineForm *form);
bool top_k_form(const Inference *inference, const Node *node, LineForm *form);

extern const AttributeSpec reduce_attributes[];
extern const AttributeSpec reduce_sum_attributes[];
extern const AttributeSpec arg_extreme_attributes[];
extern const AttributeSpec cum_sum_attributes[];
extern const AttributeSpec top_k_attributes[];

bool infer_reduce(const Inference *inference, const Node *node);
bool infer_arg_extreme(const Inference *inference, const Node *node);
bool infer_cum_sum(const Inference *inference, const Node *node);
bool infer_top_k(const Inference *inference, const Node *node);

bool infer_along_axis(const Inference *inference, const Node *node);
