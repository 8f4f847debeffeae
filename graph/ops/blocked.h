/* ONNX Runtime's operators for the large weights of language models. */
#pragma once

#include "graph/ops.h"
#include "graph/ops/blocked_form.h"

/* These read a node's operand shapes and attributes. They fail if those do not fit. */
bool nbits_form(const Inference *inference, const Node *node, NBitsForm *form);
bool table_form(const Inference *inference, const Node *node, TableForm *form);
bool experts_form(const Inference *inference, const Node *node, ExpertsForm *form);

extern const AttributeSpec nbits_attributes[];
extern const AttributeSpec table_attributes[];
extern const AttributeSpec experts_attributes[];

bool infer_nbits(const Inference *inference, const Node *node);
bool infer_table(const Inference *inference, const Node *node);
bool infer_experts(const Inference *inference, const Node *node);
