/* Scan and SequenceMap, which run a body once a step. Both take and give first the values that
 * they carry from step to step, of which SequenceMap has none. */
#pragma once

#include "graph/ops/sequence.h"

typedef struct {
    size_t carried;
    int64_t steps;
} MapForm;

/* Reads a node's operand shapes. Fails if they do not fit. */
bool map_form(const Inference *inference, const Node *node, MapForm *form);

/* What the body gets at one step of an input that is not carried. */
Stretch map_slice(const Inference *inference, const Node *node, size_t position, int64_t step,
                  Shape *shape);

/* How an output that is not carried is made of what the body gave at each step. A stretch's
 * `position` is its step. Fails if those shapes do not fit. */
bool map_output_form(const Inference *inference, const Node *node, size_t position,
                     const Shape *results, int64_t steps, SequenceForm *form);

extern const AttributeSpec scan_attributes[];

Value map_body_input(const Model *model, const Node *node, size_t position);
bool type_map(Model *model, const Node *node, Status *status);
bool infer_map(const Inference *inference, const Node *node);
