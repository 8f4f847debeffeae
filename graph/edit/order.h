/* Topological order. */
#pragma once

#include "graph/model.h"

/* Puts each node of `graph` after those that it reads, and leaves an ordered graph as it is. The
 * values that its own nodes define are those in [first, end). A cycle is STATUS_INVALID. */
bool graph_order(const Model *model, Graph *graph, ValueId first, ValueId end, Arena *arena,
                 Status *status);
