/* A node is foreign if we lack its operator, that operator's form at the model's opset, or the type
 * of a value that it touches. It is kept for a runtime to run, and the other nodes are judged. */
#pragma once

#include "graph/model.h"

/* Makes OP_UNKNOWN of the foreign nodes of a model that was just read, and sets has_foreign_ops. */
void model_mark_foreign(Model *model, Arena *arena);

/* Whether a node, or one in its subgraphs, is OP_UNKNOWN. */
bool node_is_foreign(const Node *node);

/* Fails, as STATUS_UNSUPPORTED, with what makes any node foreign. */
bool model_lacks_nothing(const Model *model, Status *status);
