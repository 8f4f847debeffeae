/* Passes that take an operator with subgraphs apart. */
#include "graph/ops/control.h"

#include "fuzz/shrink/passes/passes.h"
#include "graph/edit/edit.h"
#include "graph/ops.h"

/* Puts a subgraph's nodes in its node's place. `results` stand for the first `count` outputs. */
static void splice(const Edit *edit, NodeSite site, const Graph *inner, const ValueId *results,
                   size_t count) {
    for (size_t i = 0; i < count; i++)
        if (site.node->outputs.items[i] != NO_VALUE)
            graph_replace_uses(site.graph, site.node->outputs.items[i], results[i]);
    LIST_EACH (id, inner->initializers)
        LIST_PUSH(edit->arena, site.graph->initializers, *id);
    Graph spliced = {0};
    LIST_EACH (node, site.graph->nodes) {
        if (node != site.node) {
            LIST_PUSH(edit->arena, spliced.nodes, *node);
            continue;
        }
        LIST_EACH (moved, inner->nodes)
            LIST_PUSH(edit->arena, spliced.nodes, *moved);
    }
    site.graph->nodes = spliced.nodes;
}

Proposal inline_branch(const Edit *edit, size_t index) {
    bool condition = take_digit(&index, 2);
    NodeSite site;
    if (!find_node(edit, index, &site))
        return NO_MORE;
    if (!op_has(site.node->op, TRAIT_BRANCHES))
        return NOT_APPLICABLE;
    const Graph *branch = node_branch(site.node, condition);
    splice(edit, site, branch, branch->outputs.items, site.node->outputs.count);
    return PROPOSED;
}

static ValueId scalar_for(const Edit *edit, Graph *body, size_t position, int64_t number) {
    Model *model = &edit->candidate->model;
    Value input = *model_value(model, body->inputs.items[position]);
    Tensor scalar = tensor_new(edit->arena, input.dtype, &(Shape){0});
    tensor_set_integer(&scalar, 0, number);
    return model_add_initializer(model, body, edit->arena, input.name, scalar);
}

/* Replaces a Loop by one iteration: the first, or the second on the first's operands. A scanned
 * value loses its leading axis, which the case may not survive. */
Proposal inline_body(const Edit *edit, size_t index) {
    int64_t iteration = (int64_t)take_digit(&index, 2);
    NodeSite site;
    if (!find_node(edit, index, &site))
        return NO_MORE;
    if (!op_has(site.node->op, TRAIT_ITERATES))
        return NOT_APPLICABLE;
    Graph *body = node_body(site.node);
    for (size_t i = 0; i < body->inputs.count; i++)
        graph_replace_uses(body, body->inputs.items[i],
                           i < LOOP_OWN_INPUTS
                               ? scalar_for(edit, body, i, i == 0 ? iteration : true)
                               : node_input(site.node, i));
    /* What only the next iteration read must not be pruned. */
    for (size_t i = 0; site.graph == &edit->candidate->model.graph && i < site.node->outputs.count;
         i++)
        if (!is_read(edit, node_output(site.node, i)))
            LIST_PUSH(edit->arena, site.graph->outputs, body->outputs.items[i + 1]);
    splice(edit, site, body, body->outputs.items + 1, site.node->outputs.count);
    return PROPOSED;
}

/* Makes the whole graph of the last step of a Scan or a SequenceMap. */
Proposal inline_step(const Edit *edit, size_t index) {
    NodeSite site;
    if (!find_node(edit, index, &site))
        return NO_MORE;
    if (!op_has(site.node->op, TRAIT_MAPS) || site.graph != &edit->candidate->model.graph)
        return NOT_APPLICABLE;
    Graph *body = node_body(site.node);
    LIST_EACH (id, body->inputs) {
        ValueId input = input_for(edit, *id);
        if (input == NO_VALUE)
            return NOT_APPLICABLE;
        graph_replace_uses(body, *id, input);
    }
    site.graph->nodes.count = (size_t)(site.node - site.graph->nodes.items) + 1;
    site.graph->outputs = body->outputs;
    splice(edit, site, body, NULL, 0);
    return PROPOSED;
}

/* Leaves a carried value as it came in, or for a scanned one that nothing reads, leaves it out. */
Proposal drop_carried(const Edit *edit, size_t index) {
    enum { OUTPUTS_TRIED = 8 };
    size_t position = take_digit(&index, OUTPUTS_TRIED);
    NodeSite site;
    if (!find_node(edit, index, &site))
        return NO_MORE;
    Node *node = site.node;
    if (!op_has(node->op, TRAIT_ITERATES) || position >= node->outputs.count ||
        node->outputs.count == 1)
        return NOT_APPLICABLE;
    Graph *body = node_body(node);
    ValueId output = node_output(node, position);
    if (position < loop_carried_count(node)) {
        ValueId initial = node_input(node, LOOP_OWN_INPUTS + position);
        graph_replace_uses(body, body->inputs.items[LOOP_OWN_INPUTS + position], initial);
        if (output != NO_VALUE)
            graph_replace_uses(site.graph, output, initial);
        LIST_REMOVE(node->inputs, LOOP_OWN_INPUTS + position);
        LIST_REMOVE(body->inputs, LOOP_OWN_INPUTS + position);
    } else if (is_read(edit, output)) {
        return NOT_APPLICABLE;
    }
    LIST_REMOVE(node->outputs, position);
    LIST_REMOVE(body->outputs, position + 1);
    return PROPOSED;
}
