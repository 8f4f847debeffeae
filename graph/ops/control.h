/* If and Loop. Most functions are OpSchema's. */
#pragma once

#include "graph/ops.h"

extern const AttributeSpec if_attributes[];

bool type_if(Model *model, const Node *node, Status *status);

/* Follows a known condition. With an unknown one, an output is known where the branches agree. */
bool infer_if(const Inference *inference, const Node *node);

/* Fails unless the condition, whose shape is known, has one element. */
bool if_check_condition(const Inference *inference, const Node *node);

/* A Loop and its body both take a count, a condition and then the carried values. The body returns
 * a condition, the carried values and then the scanned ones; the Loop, all but the condition. */
enum { LOOP_OWN_INPUTS = 2 };

/* The number of values that a checked Loop carries. */
static inline size_t loop_carried_count(const Node *node) {
    return node_body(node)->inputs.count - LOOP_OWN_INPUTS;
}

/* Gives the body's undeclared inputs their types, before it is checked. */
void loop_type_body_inputs(Model *model, const Node *node);

/* Fails unless the count and the condition, whose shapes are known, are scalars. */
bool loop_check_operands(const Inference *inference, const Node *node);

/* infer_loop knows a carried value if the body keeps its shape, and a scanned one if the number of
 * iterations is known too. */
extern const AttributeSpec loop_attributes[];

bool type_loop(Model *model, const Node *node, Status *status);

bool infer_loop(const Inference *inference, const Node *node);
