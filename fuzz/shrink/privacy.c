#include "fuzz/shrink/privacy.h"

#include <math.h>

#include "fuzz/shrink/passes/passes.h"
#include "graph/edit/edit.h"
#include "props/tidy.h"
#include <string.h>

typedef enum { ROLE_INPUT, ROLE_CONSTANT, ROLE_INNER, ROLE_OUTPUT, ROLES } Role;

typedef struct {
    Model *model;
    Arena *arena;
    size_t counts[ROLES];
} Namer;

static void rename_all(Namer *namer, const ValueIds *ids, Role role) {
    LIST_EACH (id, *ids) {
        if (*id == NO_VALUE)
            continue;
        Role own = role == ROLE_INNER && value_ids_contain(&namer->model->graph.outputs, *id)
                       ? ROLE_OUTPUT
                       : role;
        model_value(namer->model, *id)->name =
            arena_format(namer->arena, "%c%zu", "xwvy"[own], namer -> counts[own]++);
    }
}

static void rename_graph(Namer *namer, const Graph *graph) {
    rename_all(namer, &graph->inputs, ROLE_INPUT);
    rename_all(namer, &graph->initializers, ROLE_CONSTANT);
    LIST_EACH (node, graph->nodes) {
        LIST_EACH (attribute, node->attributes)
            if (attribute->graph)
                rename_graph(namer, attribute->graph);
        rename_all(namer, &node->outputs, ROLE_INNER);
    }
}

void case_rename_plainly(Case *subject, Arena *arena) {
    Model *model = &subject->model;
    model->imports = (Imports){0};
    rename_graph(&(Namer){model, arena}, &model->graph);
    LIST_EACH (id, model->graph.inputs) {
        Value *value = model_value(model, *id);
        if (!value->declared)
            continue;
        Declaration *declared = arena_copy(arena, value->declared, sizeof *declared);
        memset(declared->symbols, 0, sizeof declared->symbols);
        value->declared = declared;
    }
    case_declare(subject, arena);
    declare_missing_ranks(subject, arena);
}

void case_drop_node_names(Case *subject, Arena *arena) {
    NodeSites sites = graph_all_nodes(&subject->model.graph, arena);
    LIST_EACH (site, sites)
        site->node->name = NULL;
}

bool tensor_is_plain(const Tensor *tensor) {
    const double largest_plain = 16;
    for (int64_t i = 0; i < tensor_count(tensor); i++) {
        double value = tensor_real(tensor, i);
        if (isfinite(value) && (value != trunc(value) || fabs(value) > largest_plain))
            return false;
    }
    return true;
}

Phrase case_telling_values(Case *subject, Arena *arena) {
    const bool *shape_values = model_shape_values(&subject->model, arena);
    Sources sources = case_sources(subject, arena);
    Phrase names = {""};
    LIST_EACH (source, sources) {
        bool tells = false;
        for (size_t lane = FIRST_RUN_LANE; !shape_values[source->id] && lane < subject->lanes.count;
             lane++)
            tells |= !tensor_is_plain(source_tensor(subject, source, lane));
        if (tells)
            names = phrase("%s%s%s", names.text, *names.text ? ", " : "",
                           model_value(&subject->model, source->id)->name);
    }
    text_clean(names.text);
    return names;
}
