#include "graph/ops/map.h"

#include "fuzz/gen/ops/control.h"

enum { NODES_OF_SMALLEST_MAP = 2, MOST_STEPS = 8 };

/* The body is built on the values of its first step. */
static void start_body(Builder *builder, const Node *node, size_t carried) {
    for (size_t i = 0; i < node->inputs.count; i++) {
        ValueId id = builder_body_input(builder, node_input_dtype(builder->model, node, i),
                                        node_input(node, i));
        builder->is_drawn[id] = builder->is_drawn[node_input(node, i)];
        for (int lane = 0; i >= carried && lane < builder->lanes; lane++) {
            const Inference *inference = &builder->lane[lane].inference;
            map_slice(inference, node, i, 0, &inference->facts[id].tensor.shape);
        }
        RUNS_EACH(lane, builder)
        builder->lane[lane].values[id] = *evaluation_input(&builder->lane[lane], node, i);
        LIST_PUSH(builder->arena, builder->visible, id);
    }
    RUNS_EACH(lane, builder)
    evaluation_enter_step(&builder->lane[lane], node, builder->graph, carried, 0);
}

static bool may_map(Builder *builder, const Node *node) {
    builder->failed |= builder->depth >= 2 || builder->nodes_left < NODES_OF_SMALLEST_MAP;
    for (int lane = 0; !builder->failed && lane < builder->lanes; lane++) {
        MapForm form;
        builder->failed = !map_form(&builder->lane[lane].inference, node, &form) ||
                          form.steps == 0 || (lane >= FIRST_RUN_LANE && form.steps > MOST_STEPS);
    }
    return !builder->failed;
}

ValueId map_sequence(Builder *builder, ValueId sequence) {
    Node node = DRAFT(builder, OP_SEQUENCE_MAP, sequence);
    if (tape_chance(builder->tape, 20))
        set_input(builder, &node, 1, sequence);
    if (!may_map(builder, &node))
        return sequence;
    Scope outer = enter_body(builder);
    start_body(builder, &node, 0);
    if (!builder->failed)
        add_matching_output(builder, builder->graph->inputs.items[0],
                            builder->graph->inputs.items[0], false);
    leave_body(builder, &outer, &node);
    return builder_emit_helper(builder, node);
}

static void draw_list(Builder *builder, Node *node, const char *name, size_t count, int bound) {
    int64_t values[2];
    for (size_t i = 0; i < count; i++)
        values[i] = tape_below(builder->tape, bound);
    set_ints(builder, node, name, values, (int)count, 0);
}

static void fill_scan_body(Builder *builder, const Node *node, size_t carried) {
    const Graph *body = builder->graph;
    start_body(builder, node, carried);
    if (carried > 0 && !builder->failed)
        add_matching_output(builder, body->inputs.items[0],
                            body->inputs.items[tape_below(builder->tape, 2)], false);
    if (!builder->failed &&
        (carried == 0 || (builder->nodes_left > 0 && tape_chance(builder->tape, 70))))
        add_free_output(builder, carried > 0 ? body->outputs.items[0] : body->inputs.items[0]);
}

ValueId generate_scan(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ValueId input = main_operand(builder, op, (Need){1, USUAL_MOST_RANK});
    LaneShape full = shape_of(builder, input);
    DType dtype = builder_dtype(builder, input);
    int axis = tape_below(tape, full.rank);
    LaneShape slice = shape_part(&full, 0, axis);
    for (int later = axis + 1; later < full.rank; later++)
        slice.dims[slice.rank++] = full.dims[later];
    Node node = {op};
    size_t carried = tape_chance(tape, 70);
    if (carried > 0)
        set_input(builder, &node, 0, any_operand(builder, dtype, &slice, ROLE_WEIGHT));
    set_input(builder, &node, carried, input);
    if (tape_chance(tape, 25))
        set_input(builder, &node, carried + 1, any_operand(builder, dtype, &full, ROLE_WEIGHT));
    size_t scanned = node.inputs.count - carried;
    node_set_int(&node, builder->arena, "num_scan_inputs", (int64_t)scanned);
    set_ints(builder, &node, "scan_input_axes",
             (int64_t[]){draw_axis_spelling(builder, axis, full.rank), axis}, (int)scanned, 0);
    draw_list(builder, &node, "scan_input_directions", scanned, 2);
    if (!may_map(builder, &node))
        return NO_VALUE;
    Scope outer = enter_body(builder);
    fill_scan_body(builder, &node, carried);
    leave_body(builder, &outer, &node);
    const ValueIds *results = &node_body(&node)->outputs;
    if (!builder->failed && results->count > carried) {
        draw_list(builder, &node, "scan_output_axes", 1,
                  rank_of(builder, results->items[carried]) + 1);
        draw_list(builder, &node, "scan_output_directions", 1, 2);
    }
    for (size_t i = 0; i < results->count; i++)
        builder_add_output(builder, &node);
    return builder_emit(builder, node);
}
