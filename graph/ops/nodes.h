/* The nodes that code outside ops/ adds to a graph. */
#pragma once
#include "graph/node.h"

Node identity_node(Arena *arena, ValueId input, ValueId output);

/* The plainest node that computes, which every runtime has. */
Node relu_node(Arena *arena, ValueId input, ValueId output);

Node negation_node(Arena *arena, ValueId input, ValueId output);

/* Reverses the order of the axes. */
Node reversal_node(Arena *arena, ValueId input, ValueId output);

Node reshape_node(Arena *arena, ValueId input, ValueId shape, ValueId output);

/* Swaps two axes of a tensor of some rank. */
Node transposition_node(Arena *arena, ValueId input, ValueId output, int rank, int one, int other);
