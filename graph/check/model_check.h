/* Checks a model against the operators' schemas, apart from any input shapes. */
#pragma once

#include "graph/check/foreign.h"
#include "graph/model.h"

/* Checks every node and sets every value's type. An operator, opset or type that we lack is
 * STATUS_UNSUPPORTED, by name; anything that ONNX forbids is STATUS_INVALID. */
bool model_check(Model *model, Status *status);

/* The same for one node, whose inputs and subgraphs have their types already. */
bool node_check(Model *model, const Node *node, Status *status);

/* As model_check, but a model with operators that we lack is checked in form alone, and passes. */
bool model_check_known(Model *model, Status *status);
