#include "fuzz/gen/ops/control.h"

#include "graph/ops/control.h"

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
    if (scalar != NO_VALUE)
        return builder_dtype(builder, scalar) == DTYPE_BOOL
                   ? scalar
                   : cast_operand(builder, scalar, DTYPE_BOOL);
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

void add_matching_output(Builder *builder, ValueId model, ValueId start, bool may_differ) {
    DType dtype = builder_dtype(builder, model);
    LaneShape shape = shape_of(builder, model);
    if (start == NO_VALUE)
        start = find_operand(builder, dtype, &shape);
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

void add_free_output(Builder *builder, ValueId start) {
    ValueId output = step_add(builder, OP_UNKNOWN, start);
    output = output != NO_VALUE ? output : pass_through(builder, start);
    LIST_PUSH(builder->arena, builder->graph->outputs, output);
}

Scope enter_body(Builder *builder) {
    Scope outer = {builder->graph, builder->visible.count};
    builder->graph = ARENA_NEW(builder->arena, Graph, 1);
    builder->depth++;
    builder->typical = false;
    builder->nodes_left--;
    return outer;
}

void leave_body(Builder *builder, const Scope *outer, Node *node) {
    node_set_graph(node, builder->arena, "body", builder->graph);
    builder->nodes_left++;
    builder->visible.count = outer->visible;
    builder->graph = outer->graph;
    builder->depth--;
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
    bool may_differ = builder->depth == 0 && tape_chance(tape, 20) && builder->model->opset >= 11;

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
        add_matching_output(builder, branches[0].outputs.items[i], NO_VALUE, may_differ);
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

enum { MOST_TRIPS = 4, MOST_CARRIED = 2, NODES_OF_SMALLEST_LOOP = 3 };

/* The body is built on the values of its first iteration. */
static void start_body(Builder *builder, const Node *node) {
    builder_body_input(builder, DTYPE_INT64, NO_VALUE);
    builder_body_input(builder, DTYPE_BOOL, NO_VALUE);
    for (size_t i = LOOP_OWN_INPUTS; i < node->inputs.count; i++)
        builder_body_input(builder, builder_dtype(builder, node->inputs.items[i]),
                           node->inputs.items[i]);
    RUNS_EACH(lane, builder) {
        BallTensor carried[MOST_CARRIED];
        for (size_t i = LOOP_OWN_INPUTS; i < node->inputs.count; i++)
            carried[i - LOOP_OWN_INPUTS] = *evaluation_input(&builder->lane[lane], node, i);
        evaluation_enter_body(&builder->lane[lane], builder->graph, 0, carried);
    }
}

static void fill_body(Builder *builder, const Node *node, bool stops_itself) {
    Tape *tape = builder->tape;
    Graph *body = builder->graph;
    start_body(builder, node);
    ValueId iteration = body->inputs.items[0];
    ValueId goes_on = builder_emit_helper(
        builder, stops_itself ? DRAFT(builder, OP_LESS, iteration,
                                      scalar_operand(builder, DTYPE_INT64,
                                                     tape_below(tape, MOST_TRIPS), false))
                              : DRAFT(builder, OP_IDENTITY, body->inputs.items[1]));
    LIST_PUSH(builder->arena, body->outputs, goes_on);
    DType dtype = builder_dtype(builder, body->inputs.items[LOOP_OWN_INPUTS]);
    if (builder->nodes_left > 2 && tape_chance(tape, 50)) {
        ValueId counter = cast_operand(builder, iteration, dtype);
        LIST_PUSH(builder->arena, builder->visible, counter);
    }
    for (size_t i = LOOP_OWN_INPUTS; i < body->inputs.count; i++)
        LIST_PUSH(builder->arena, builder->visible, body->inputs.items[i]);
    for (size_t i = LOOP_OWN_INPUTS; !builder->failed && i < body->inputs.count; i++)
        add_matching_output(builder, body->inputs.items[i], body->inputs.items[i], false);
    if (!builder->failed && builder->nodes_left > 0 && tape_chance(tape, 50))
        add_free_output(builder, body->outputs.items[body->outputs.count - 1]);
}

ValueId generate_loop(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    builder->failed |= builder->depth >= 2 || builder->nodes_left < NODES_OF_SMALLEST_LOOP;
    if (builder->failed)
        return NO_VALUE;
    ValueId input = main_operand(builder, op, (Need){0, USUAL_MOST_RANK});
    LaneShape full = shape_of(builder, input);
    /* Less takes integers from opset 9. */
    bool stops_itself = builder->model->opset >= 9 && tape_chance(tape, 35);
    ValueId trips =
        stops_itself && tape_chance(tape, 40)
            ? NO_VALUE
            : scalar_operand(builder, DTYPE_INT64,
                             (1 + tape_below(tape, MOST_TRIPS + 1)) % (MOST_TRIPS + 1), false);
    ValueId condition = stops_itself || tape_chance(tape, 60)
                            ? scalar_operand(builder, DTYPE_BOOL, !tape_chance(tape, 8), false)
                            : NO_VALUE;
    Node node = DRAFT(builder, op, trips, condition, input);
    if (builder->nodes_left > NODES_OF_SMALLEST_LOOP && tape_chance(tape, 25))
        set_input(builder, &node, node.inputs.count,
                  any_operand(builder, builder_dtype(builder, input), &full, ROLE_WEIGHT));
    Scope outer = enter_body(builder);
    fill_body(builder, &node, stops_itself);
    leave_body(builder, &outer, &node);
    for (size_t i = 1; i < node_body(&node)->outputs.count; i++)
        builder_add_output(builder, &node);
    return builder_emit(builder, node);
}
