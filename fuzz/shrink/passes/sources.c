#include "fuzz/shrink/passes/passes.h"
#include "graph/ops.h"

Tensor *own_tensor(const Tensor **shared, Arena *arena) {
    Tensor *own = arena_copy(arena, *shared, sizeof **shared);
    *shared = own;
    return own;
}

static void add_constant(Sources *sources, ValueId id, const Tensor **shared, Arena *arena) {
    LIST_PUSH(arena, *sources, ((Source){id, .constant = own_tensor(shared, arena)}));
}

Sources case_sources(Case *candidate, Arena *arena) {
    Model *model = &candidate->model;
    Sources sources = {0};
    /* A container's tensors lie in one array, whose extent means nothing. */
    for (size_t i = 0; i < model->graph.inputs.count; i++)
        if (!model_value(model, model->graph.inputs.items[i])->container)
            LIST_PUSH(arena, sources, ((Source){model->graph.inputs.items[i], i}));
    for (ValueId id = 0; id < (ValueId)model->values.count; id++)
        if (model_value(model, id)->initializer)
            add_constant(&sources, id, &model_value(model, id)->initializer, arena);
    NodeSites sites = graph_all_nodes(&model->graph, arena);
    LIST_EACH (site, sites)
        if (op_has(site->node->op, TRAIT_LITERAL) && site->node->attributes.items[0].tensor)
            add_constant(&sources, node_output(site->node, 0),
                         &site->node->attributes.items[0].tensor, arena);
    return sources;
}
