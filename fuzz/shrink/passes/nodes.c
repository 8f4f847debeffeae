/* Passes that take nodes away, inside branches too. What is left dead is pruned afterwards. */
#include "fuzz/shrink/passes/passes.h"
#include "graph/edit/edit.h"
#include "graph/ops.h"

bool find_node(const Edit *edit, size_t index, NodeSite *site) {
    NodeSites sites = graph_all_nodes(&edit->candidate->model.graph, edit->arena);
    if (index >= sites.count)
        return false;
    *site = sites.items[sites.count - 1 - index];
    return true;
}

bool is_read(const Edit *edit, ValueId id) {
    Node whole = {0};
    node_set_graph(&whole, edit->arena, "", &edit->candidate->model.graph);
    ValueIds reads = node_reads(&whole, edit->arena);
    return value_ids_contain(&reads, id);
}

/* The earliest value comes first, since it keeps the least. */
Proposal keep_one_value(const Edit *edit, size_t index) {
    Graph *graph = &edit->candidate->model.graph;
    LIST_EACH (node, graph->nodes) {
        if (index >= node->outputs.count) {
            index -= node->outputs.count;
            continue;
        }
        if (node->outputs.items[index] == NO_VALUE || op_has(node->op, TRAIT_LITERAL) ||
            model_value(&edit->candidate->model, node->outputs.items[index])->container)
            return NOT_APPLICABLE;
        graph->outputs.items[0] = node->outputs.items[index];
        graph->outputs.count = 1;
        return PROPOSED;
    }
    return NO_MORE;
}

Proposal drop_output(const Edit *edit, size_t index) {
    ValueIds *outputs = &edit->candidate->model.graph.outputs;
    if (outputs->count == 1 || index >= outputs->count)
        return NO_MORE;
    LIST_REMOVE(*outputs, index);
    return PROPOSED;
}

/* What the reference gave a value in a lane. The profile keeps data only for a shape value. */
static bool known_tensor(const Edit *edit, ValueId id, size_t lane, Tensor *tensor) {
    const Evaluation *evaluation = known_lane(edit->best, lane);
    if (model_value(&edit->candidate->model, id)->container)
        return false;
    if (lane >= FIRST_RUN_LANE) {
        const BallTensor *balls = evaluation_value(evaluation, id);
        if (balls)
            *tensor = ball_tensor_values(edit->arena, balls);
        return balls != NULL;
    }
    *tensor = evaluation->inference.facts[id].tensor;
    if (!known_as_shape_value(edit->best, id))
        tensor->data = NULL;
    return evaluation->inference.facts[id].known;
}

ValueId input_for(const Edit *edit, ValueId id) {
    Case *candidate = edit->candidate;
    Tensor *lanes = ARENA_NEW(edit->arena, Tensor, candidate->lanes.count);
    const Tensor *first = &lanes[FIRST_RUN_LANE];
    bool has_profile = true;
    for (size_t lane = FIRST_RUN_LANE; lane < candidate->lanes.count; lane++)
        if (!known_tensor(edit, id, lane, &lanes[lane]) ||
            lanes[lane].shape.rank != first->shape.rank)
            return NO_VALUE;
    for (size_t lane = 0; lane < FIRST_RUN_LANE; lane++)
        has_profile &= known_tensor(edit, id, lane, &lanes[lane]) &&
                       lanes[lane].shape.rank == first->shape.rank &&
                       !lanes[lane].data == !lanes[0].data &&
                       (!lanes[lane].data || shape_equal(&lanes[lane].shape, &first->shape));
    for (size_t lane = 0; lane < candidate->lanes.count; lane++)
        LIST_PUSH(edit->arena, candidate->lanes.items[lane],
                  lane >= FIRST_RUN_LANE || has_profile ? lanes[lane]
                                                        : ((Tensor){first->dtype, first->shape}));
    ValueId input = model_add_value(&candidate->model, edit->arena,
                                    model_value(&candidate->model, id)->name, first->dtype);
    LIST_PUSH(edit->arena, candidate->model.graph.inputs, input);
    return input;
}

static ValueId constant_for(const Edit *edit, ValueId id) {
    Model *model = &edit->candidate->model;
    Tensor tensor;
    if (!known_tensor(edit, id, FIRST_RUN_LANE, &tensor))
        return NO_VALUE;
    return model_add_initializer(model, &model->graph, edit->arena, model_value(model, id)->name,
                                 tensor);
}

/* Puts the reference's values in a node's place: as inputs, or else as constants. */
Proposal cut_node(const Edit *edit, size_t index) {
    bool second_try = take_digit(&index, 2);
    NodeSite site;
    if (!find_node(edit, index, &site))
        return NO_MORE;
    Graph *top = &edit->candidate->model.graph;
    LIST_EACH (id, site.node->outputs) {
        if (*id == NO_VALUE)
            continue;
        bool constant_first =
            op_has(site.node->op, TRAIT_LITERAL) || known_as_shape_value(edit->best, *id);
        ValueId replacement =
            constant_first != second_try ? constant_for(edit, *id) : input_for(edit, *id);
        if (replacement == NO_VALUE)
            return NOT_APPLICABLE;
        graph_replace_uses(top, *id, replacement);
    }
    return PROPOSED;
}

enum { OPERANDS_TRIED = MAX_OPERAND_SPECS };

Proposal bypass_node(const Edit *edit, size_t index) {
    size_t position = take_digit(&index, OPERANDS_TRIED);
    NodeSite site;
    if (!find_node(edit, index, &site))
        return NO_MORE;
    ValueId input = node_input(site.node, position);
    ValueId output = node_output(site.node, 0);
    if (input == NO_VALUE || output == NO_VALUE ||
        !operand_has_own_type(op_operand(site.node->op, position)))
        return NOT_APPLICABLE;
    Model *model = &edit->candidate->model;
    graph_replace_uses(&model->graph, output, input);
    /* Past a Cast, what follows has another type than it was declared with. */
    LIST_EACH (value, model->values)
        if (!value_ids_contain(&model->graph.inputs, (ValueId)(value - model->values.items)))
            value->declared = NULL;
    return PROPOSED;
}

/* An optional or repeated input; in the last position, an optional output that nothing reads. */
Proposal drop_operand(const Edit *edit, size_t index) {
    size_t position = take_digit(&index, OPERANDS_TRIED + 1);
    NodeSite site;
    if (!find_node(edit, index, &site))
        return NO_MORE;
    Node *node = site.node;
    if (position == OPERANDS_TRIED) {
        if (node->outputs.count == 1 || op_schema(node->op)->optional_outputs < 0)
            return NOT_APPLICABLE;
        ValueId last = node->outputs.items[--node->outputs.count];

        while (node->outputs.count > 1 && node->outputs.items[node->outputs.count - 1] == NO_VALUE)
            node->outputs.count--;
        return is_read(edit, last) ? NOT_APPLICABLE : PROPOSED;
    }
    if (node_input(node, position) == NO_VALUE)
        return NOT_APPLICABLE;
    unsigned flags = op_operand(node->op, position)->flags;
    if (flags & OPERAND_VARIADIC && node->inputs.count > 1)
        LIST_REMOVE(node->inputs, position);
    else if (flags & OPERAND_OPTIONAL)
        node->inputs.items[position] = NO_VALUE;
    else
        return NOT_APPLICABLE;
    while (node->inputs.count > 0 && node->inputs.items[node->inputs.count - 1] == NO_VALUE)
        node->inputs.count--;
    return PROPOSED;
}
