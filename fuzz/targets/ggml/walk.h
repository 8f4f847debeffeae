/* Lowers a graph node by node. opsieve itself takes branches and computes shapes. */
#pragma once
#include "fuzz/targets/ggml/lowering.h"

/* The most tensors that a model can become. */
size_t walk_most_tensors(const Model *model, Arena *arena);

bool walk_graph(Lowering *lowering, const Graph *graph);
