#include "fuzz/gen/steps.h"

enum { DEEPEST_IF = 3, ATTEMPTS = 3, NODES_OF_SMALLEST_IF = 3 };

/* A one-element value that a Cast can turn into a condition, or NO_VALUE. */
static ValueId find_scalar(const Builder *builder) {
    LIST_EACH (id, builder->visible) {
        LaneShape shape = shape_of(builder, *id);
        if (lane_shape_is_fixed(builder, &shape) &&
            tensor_count(&builder->lane[0].inference.facts[*id].tensor) == 1)
            return *id;
    }
    return NO_VALUE;
}

static ValueId draw_condition(Builder *builder) {
    Tape *tape = builder->tape;
    ValueId scalar = builder->nodes_left > NODES_OF_SMALLEST_IF && tape_chance(tape, 50)
                         ? find_scalar(builder)
                         : NO_VALUE;
    if (scalar != NO_VALUE) {
        Node cast = DRAFT(builder, OP_CAST, scalar);
        node_set_int(&cast, builder->arena, "to", DTYPE_BOOL);
        return builder_emit_helper(builder, cast);
    }
    LaneShape shape = {tape_chance(tape, 25), {extent_fixed(1)}};
    return tape_chance(tape, 25) ? new_operand(builder, DTYPE_BOOL, &shape, ROLE_WEIGHT)
                                 : new_input(builder, DTYPE_BOOL, &shape, ROLE_WEIGHT);
}

static ValueId pass_through(Builder *builder, ValueId id) {
    return builder_emit(builder, DRAFT(builder, OP_IDENTITY, id));
}

/* The first branch is any short chain from `start`. */
static void fill_free_branch(Builder *builder, ValueId start, bool two_outputs) {
    int steps = 1 + TAPE_WEIGHTED(builder->tape, 6, 3, 1);
    ValueId last = start;
    ValueId first = NO_VALUE;
    for (int attempt = 0; steps > 0 && attempt < ATTEMPTS; attempt++) {
        ValueId output = step_add(builder, OP_UNKNOWN, last);
        if (output == NO_VALUE)
            continue;
        last = output;
        first = first == NO_VALUE ? output : first;
        steps--;
    }
    if (first == NO_VALUE)
        first = last = pass_through(builder, start);
    LIST_PUSH(builder->arena, builder->graph->outputs, last);
    if (two_outputs && first != last)
        LIST_PUSH(builder->arena, builder->graph->outputs, first);
}

/* Gives the second branch an output like `model`: of its type and rank, and of its shape too
 * unless `may_differ`. */
static void add_matching_output(Builder *builder, ValueId model, bool may_differ) {
    DType dtype = builder_dtype(builder, model);
    LaneShape shape = shape_of(builder, model);
    ValueId start = find_operand(builder, dtype, &shape);
    if (start == NO_VALUE) {
        start = new_operand(builder, dtype, &shape, ROLE_DATA);
        LIST_PUSH(builder->arena, builder->visible, start);
    }
    ValueId output = NO_VALUE;
    for (int attempt = 0; output == NO_VALUE && !builder->failed && attempt < ATTEMPTS; attempt++) {
        Checkpoint checkpoint = builder_checkpoint(builder);
        output = step_add(builder, OP_UNKNOWN, start);
        if (output == NO_VALUE)
            continue;
        LaneShape own = shape_of(builder, output);
        if (builder_dtype(builder, output) != dtype || own.rank != shape.rank ||
            (!may_differ && !lane_shape_equal(builder, &own, &shape))) {
            builder_restore(builder, &checkpoint);
            output = NO_VALUE;
        }
    }
    if (output == NO_VALUE)
        output = pass_through(builder, start);
    LIST_PUSH(builder->arena, builder->graph->outputs, output);
}

ValueId generate_if(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    bool may_nest = builder->depth == 0 || (tape_chance(tape, 80) && builder->depth < DEEPEST_IF);
    builder->failed |= !may_nest || builder->nodes_left < NODES_OF_SMALLEST_IF;
    if (builder->failed)
        return NO_VALUE;
    ValueId start = main_operand(builder, op, ANY_RANK);
    Node node = DRAFT(builder, op, draw_condition(builder));
    bool free_branch_is_then = !tape_chance(tape, 50);
    bool two_outputs = tape_chance(tape, 35);
    /* Nothing can read an output whose shape depends on the branch, so it must be the graph's. */
    bool may_differ = builder->depth == 0 && tape_chance(tape, 20);

    Graph *outer = builder->graph;
    size_t visible = builder->visible.count;
    Graph *branches = ARENA_NEW(builder->arena, Graph, 2);
    builder->depth++;
    builder->typical = false;
    /* Keep a node for the If, and one for the second branch. */
    builder->nodes_left -= 2;
    builder->graph = &branches[0];
    fill_free_branch(builder, start, two_outputs);
    builder->nodes_left++;
    builder->graph = &branches[1];
    builder->visible.count = visible;
    for (size_t i = 0; !builder->failed && i < branches[0].outputs.count; i++)
        add_matching_output(builder, branches[0].outputs.items[i], may_differ);
    builder->nodes_left++;
    builder->visible.count = visible;
    builder->graph = outer;
    builder->depth--;

    node_set_graph(&node, builder->arena, "then_branch", &branches[!free_branch_is_then]);
    node_set_graph(&node, builder->arena, "else_branch", &branches[free_branch_is_then]);
    for (size_t i = 0; i < branches[0].outputs.count; i++)
        builder_add_output(builder, &node);
    return builder_emit(builder, node);
}
