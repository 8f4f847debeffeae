/* If. The functions are OpSchema's. */
#pragma once

#include "graph/ops.h"

extern const AttributeSpec if_attributes[];

bool type_if(Model *model, const Node *node, Status *status);

/* Follows a known condition. With an unknown one, an output is known where the branches agree. */
bool infer_if(const Inference *inference, const Node *node);

/* Fails unless the condition, whose shape is known, has one element. */
bool if_check_condition(const Inference *inference, const Node *node);
