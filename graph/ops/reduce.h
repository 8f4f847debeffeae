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

extern const AttributeSpec reduce_attributes[];
extern const AttributeSpec reduce_sum_attributes[];

/* Reads the axes, from the attribute or from the input. Fails if they do not fit. */
bool reduce_form(const Inference *inference, const Node *node, ReduceForm *form);

bool infer_reduce(const Inference *inference, const Node *node);
