/* Checks a model against the operators' schemas, apart from any input shapes. */
#pragma once

#include "graph/model.h"

/* Checks every node and sets every value's type. An operator, opset or type that we lack is
 * STATUS_UNSUPPORTED, by name; anything that ONNX forbids is STATUS_INVALID. */
bool model_check(Model *model, Status *status);

/* The same for one node, whose inputs and subgraphs have their types already. */
bool node_check(Model *model, const Node *node, Status *status);
