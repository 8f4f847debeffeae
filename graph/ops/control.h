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

Value loop_body_input(const Model *model, const Node *node, size_t position);

/* Fails unless the count and the condition, whose shapes are known, are scalars. */
bool loop_check_operands(const Inference *inference, const Node *node);

/* infer_loop knows a carried value if the body keeps its shape, and a scanned one if the number of
 * iterations is known too. */
extern const AttributeSpec loop_attributes[];

bool type_loop(Model *model, const Node *node, Status *status);

bool infer_loop(const Inference *inference, const Node *node);

/* The rest is shared with the operators that map. */

/* Gives an output the type of a subgraph's value. Fails if the opset does not allow that. */
bool type_passed_on(Model *model, const Node *node, size_t position, ValueId source,
                    Status *status);

/* Whether two values have one type, but for either being optional. */
bool values_have_one_type(const Value *first, const Value *second);

/* Makes a body's values unknown, with its inputs from `first_input` on. */
void forget_body(const Inference *inference, const Graph *body, size_t first_input);
