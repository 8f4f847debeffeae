#include "graph/edit/edit.h"
#include "graph/ops.h"

static void replace_in(ValueIds *ids, ValueId from, ValueId to) {
    LIST_EACH (id, *ids)
        if (*id == from)
            *id = to;
}

void graph_replace_uses(Graph *graph, ValueId from, ValueId to) {
    replace_in(&graph->outputs, from, to);
    LIST_EACH (node, graph->nodes) {
        replace_in(&node->inputs, from, to);
        LIST_EACH (attribute, node->attributes)
            if (attribute->graph)
                graph_replace_uses(attribute->graph, from, to);
    }
}

static bool is_live(const bool *live, ValueId id) {
    return id != NO_VALUE && live[id];
}

static void drop_dead_branch_outputs(Node *node, const bool *live) {
    for (size_t i = node->outputs.count; i-- > 0;) {
        if (is_live(live, node->outputs.items[i]))
            continue;
        LIST_REMOVE(node->outputs, i);
        LIST_EACH (attribute, node->attributes)
            LIST_REMOVE(attribute->graph->outputs, i);
    }
}

static bool has_live_output(const Node *node, const bool *live) {
    LIST_EACH (output, node->outputs)
        if (is_live(live, *output))
            return true;
    return false;
}

static void prune_graph(Model *model, Graph *graph, bool *live) {
    LIST_EACH (output, graph->outputs)
        live[*output] = true;
    size_t first_kept = graph->nodes.count;
    for (size_t i = graph->nodes.count; i-- > 0;) {
        Node node = graph->nodes.items[i];
        if (!has_live_output(&node, live))
            continue;
        if (op_has(node.op, TRAIT_BRANCHES))
            drop_dead_branch_outputs(&node, live);
        LIST_EACH (attribute, node.attributes)
            if (attribute->graph)
                prune_graph(model, attribute->graph, live);
        LIST_EACH (input, node.inputs)
            if (*input != NO_VALUE)
                live[*input] = true;
        graph->nodes.items[--first_kept] = node;
    }
    for (size_t i = first_kept; i < graph->nodes.count; i++)
        graph->nodes.items[i - first_kept] = graph->nodes.items[i];
    graph->nodes.count -= first_kept;
    for (size_t i = graph->initializers.count; i-- > 0;)
        if (!live[graph->initializers.items[i]])
            LIST_REMOVE(graph->initializers, i);
}

void case_prune(Case *subject, Arena *arena) {
    Model *model = &subject->model;
    bool *live = ARENA_NEW(arena, bool, model->values.count);
    prune_graph(model, &model->graph, live);
    for (size_t i = model->graph.inputs.count; i-- > 0;) {
        if (live[model->graph.inputs.items[i]])
            continue;
        LIST_REMOVE(model->graph.inputs, i);
        LIST_EACH (lane, subject->lanes)
            LIST_REMOVE(*lane, i);
    }
    for (size_t id = 0; id < model->values.count; id++)
        if (!live[id])
            model->values.items[id].initializer = NULL;
}
