#include "graph/model.h"
#include "graph/ops.h"
#include <string.h>

ValueId model_add_value(Model *model, Arena *arena, const char *name, DType dtype) {
    LIST_PUSH(arena, model->values, ((Value){.name = name, .dtype = dtype}));
    return (ValueId)model->values.count - 1;
}

ValueId model_add_initializer(Model *model, Graph *graph, Arena *arena, const char *name,
                              Tensor tensor) {
    ValueId id = model_add_value(model, arena, name, tensor.dtype);
    model_value(model, id)->initializer = arena_copy(arena, &tensor, sizeof tensor);
    LIST_PUSH(arena, graph->initializers, id);
    return id;
}

static void collect_nodes(const Graph *graph, Arena *arena, NodeSites *sites) {
    LIST_EACH (node, graph->nodes) {
        LIST_PUSH(arena, *sites, ((NodeSite){(Graph *)graph, node}));
        LIST_EACH (attribute, node->attributes)
            if (attribute->graph)
                collect_nodes(attribute->graph, arena, sites);
    }
}

NodeSites graph_all_nodes(const Graph *graph, Arena *arena) {
    NodeSites sites = {0};
    collect_nodes(graph, arena, &sites);
    return sites;
}

const Node **model_producers(const Model *model, Arena *arena) {
    const Node **producers = ARENA_NEW(arena, const Node *, model->values.count);
    NodeSites sites = graph_all_nodes(&model->graph, arena);
    LIST_EACH (site, sites)
        LIST_EACH (output, site->node->outputs)
            if (*output != NO_VALUE)
                producers[*output] = site->node;
    return producers;
}

static void collect_reads(const Node *node, Arena *arena, ValueIds *reads) {
    LIST_EACH (input, node->inputs)
        if (*input != NO_VALUE)
            LIST_PUSH(arena, *reads, *input);
    LIST_EACH (attribute, node->attributes) {
        if (!attribute->graph)
            continue;
        LIST_EACH (inner, attribute->graph->nodes)
            collect_reads(inner, arena, reads);
        LIST_EACH (output, attribute->graph->outputs)
            LIST_PUSH(arena, *reads, *output);
    }
}

ValueIds node_reads(const Node *node, Arena *arena) {
    ValueIds reads = {0};
    collect_reads(node, arena, &reads);
    return reads;
}

size_t graph_node_count(const Graph *graph) {
    size_t count = 0;
    LIST_EACH (node, graph->nodes) {
        count += !op_has(node->op, TRAIT_LITERAL);
        LIST_EACH (attribute, node->attributes)
            if (attribute->graph)
                count += graph_node_count(attribute->graph);
    }
    return count;
}

int64_t ir_version_for_opset(int opset) {
    /* The opset that came with each IR version from 5 on. Before 4, initializers are inputs. */
    static const int first_opsets[] = {10, 11, 12, 15, 19, 21, 23, 24, 25, 28};
    int64_t version = 4;
    for (size_t i = 0; i < COUNT_OF(first_opsets); i++)
        version += opset >= first_opsets[i];
    return version;
}

bool value_ids_contain(const ValueIds *ids, ValueId id) {
    LIST_EACH (item, *ids)
        if (*item == id)
            return true;
    return false;
}

ValueId model_find_named(const Model *model, const ValueIds *ids, const char *name) {
    LIST_EACH (id, *ids)
        if (strcmp(model_value(model, *id)->name, name) == 0)
            return *id;
    return NO_VALUE;
}

static DTypeSet dtypes_among(const Model *model, const ValueIds *ids) {
    DTypeSet types = 0;
    LIST_EACH (id, *ids)
        types |= *id == NO_VALUE ? 0 : DTYPE_BIT(model_value(model, *id)->dtype);
    return types;
}

/* The table of an edited model may list values that no node has any longer. */
static DTypeSet graph_dtypes(const Model *model, const Graph *graph) {
    DTypeSet types = dtypes_among(model, &graph->inputs) | dtypes_among(model, &graph->outputs);
    LIST_EACH (node, graph->nodes) {
        types |= dtypes_among(model, &node->inputs) | dtypes_among(model, &node->outputs);
        LIST_EACH (attribute, node->attributes)
            types |= attribute->graph ? graph_dtypes(model, attribute->graph) : 0;
    }
    return types;
}

DTypeSet model_dtypes(const Model *model) {
    return graph_dtypes(model, &model->graph);
}

const char *container_name(Container container) {
    static const char *const names[] = {"a tensor", "a sequence", "an optional tensor",
                                        "an optional sequence"};
    return names[container];
}

int64_t imports_find(const Imports *imports, const char *domain) {
    LIST_EACH (import, *imports)
        if (strcmp(import->domain, domain) == 0)
            return import->opset;
    return 0;
}

bool declaration_is_dynamic(const Declaration *declared) {
    for (int axis = 0; declared && axis < declared->shape.rank; axis++)
        if (declared->shape.dims[axis] == DYNAMIC_EXTENT)
            return true;
    return false;
}

bool graph_has(const Graph *graph, unsigned traits) {
    LIST_EACH (node, graph->nodes) {
        if (op_has(node->op, traits))
            return true;
        LIST_EACH (attribute, node->attributes)
            if (attribute->graph && graph_has(attribute->graph, traits))
                return true;
    }
    return false;
}

bool model_find_input(const Model *model, const char *name, size_t *input, Status *status) {
    const ValueIds *ids = &model->graph.inputs;
    Phrase all = {""};
    for (*input = 0; *input < ids->count; ++*input) {
        const char *own = model_value(model, ids->items[*input])->name;
        if (strcmp(own, name) == 0 || (!*name && ids->count == 1))
            return true;
        all = phrase("%s%s%s", all.text, *input > 0 ? ", " : "", own);
    }
    if (!*name && ids->count > 0)
        return FAIL(status, STATUS_INVALID,
                    "the model has %zu inputs, so say which is meant, as in %s:1x3; it has: %s",
                    ids->count, model_value(model, ids->items[0])->name, all.text);
    return FAIL(status, STATUS_INVALID, "the model has no input \"%s\"; it has: %s", name,
                all.text);
}
