#include "graph/ops/nodes.h"

Node identity_node(Arena *arena, ValueId input, ValueId output) {
    return node_new(arena, OP_IDENTITY, input, output);
}

Node relu_node(Arena *arena, ValueId input, ValueId output) {
    return node_new(arena, OP_RELU, input, output);
}

Node negation_node(Arena *arena, ValueId input, ValueId output) {
    return node_new(arena, OP_NEG, input, output);
}

Node reversal_node(Arena *arena, ValueId input, ValueId output) {
    return node_new(arena, OP_TRANSPOSE, input, output);
}

Node reshape_node(Arena *arena, ValueId input, ValueId shape, ValueId output) {
    Node node = node_new(arena, OP_RESHAPE, input, output);
    LIST_PUSH(arena, node.inputs, shape);
    return node;
}

Node transposition_node(Arena *arena, ValueId input, ValueId output, int rank, int one, int other) {
    int64_t order[MAX_RANK];
    for (int axis = 0; axis < rank; axis++)
        order[axis] = axis == one ? other : axis == other ? one : axis;
    Node node = node_new(arena, OP_TRANSPOSE, input, output);
    node_set_ints(&node, arena, "perm", order, rank);
    return node;
}
