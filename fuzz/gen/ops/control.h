/* Building a node's subgraphs. */
#pragma once

#include "fuzz/gen/steps.h"

/* What to return to when a body is done. */
typedef struct {
    Graph *graph;
    size_t visible;
} Scope;

/* Makes new nodes go to a new graph, and keeps one for the node that will hold it. */
Scope enter_body(Builder *builder);

/* Gives the graph that was built to the node. */
void leave_body(Builder *builder, const Scope *outer, Node *node);

/* Gives a subgraph an output like `model`: of its type and rank, and of its shape too unless
 * `may_differ`. It is computed from `start`, unless that is NO_VALUE. */
void add_matching_output(Builder *builder, ValueId model, ValueId start, bool may_differ);

/* Gives a subgraph any output that is computed from `start`. */
void add_free_output(Builder *builder, ValueId start);
