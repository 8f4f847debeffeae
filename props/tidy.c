#include "props/tidy.h"

#include "graph/check/case_check.h"
#include "graph/check/model_check.h"
#include "graph/edit/edit.h"
#include "graph/names.h"
#include "graph/ops/nodes.h"
#include "graph/profile.h"
#include "props/trial.h"

static bool defines(const Graph *graph, ValueId id) {
    LIST_EACH (node, graph->nodes)
        if (value_ids_contain(&node->outputs, id))
            return true;
    return false;
}

/* Runtimes refuse a graph that returns an outer value, or one value twice. */
static void own_outputs(Model *model, Graph *graph, Arena *arena) {
    LIST_EACH (node, graph->nodes)
        LIST_EACH (attribute, node->attributes)
            if (attribute->graph)
                own_outputs(model, attribute->graph, arena);
    for (size_t i = 0; i < graph->outputs.count; i++) {
        ValueId id = graph->outputs.items[i];
        ValueIds earlier = {graph->outputs.items, i};
        if (defines(graph, id) && !value_ids_contain(&earlier, id))
            continue;
        graph->outputs.items[i] = model_add_value(model, arena, "y", model_value(model, id)->dtype);
        LIST_PUSH(arena, graph->nodes, identity_node(arena, id, graph->outputs.items[i]));
    }
}

static void claim_names(Model *model, const ValueIds *ids, NameMap *names, Arena *arena) {
    LIST_EACH (id, *ids) {
        if (*id == NO_VALUE)
            continue;
        Value *value = model_value(model, *id);
        const char *stem = value->name;
        for (int number = 2; !name_map_add(names, value->name, *id); number++)
            value->name = arena_format(arena, "%s_%d", stem, number);
    }
}

/* Two branches may use one name, and an edit may bring them into one scope. */
static void make_names_unique(Model *model, const Graph *graph, NameMap *names, Arena *arena) {
    claim_names(model, &graph->inputs, names, arena);
    claim_names(model, &graph->initializers, names, arena);
    LIST_EACH (node, graph->nodes) {
        claim_names(model, &node->outputs, names, arena);
        LIST_EACH (attribute, node->attributes)
            if (attribute->graph)
                make_names_unique(model, attribute->graph, names, arena);
    }
}

static void fit_profile(Case *candidate, Arena *arena) {
    bool informative = false;
    for (size_t i = 0; candidate->states_profile && i < candidate->model.graph.inputs.count; i++) {
        for (size_t lane = LANE_OPT; lane < candidate->lanes.count; lane++)
            if (!profile_range_holds(case_input(candidate, LANE_MIN, i),
                                     case_input(candidate, lane, i),
                                     case_input(candidate, LANE_MAX, i)))
                profile_tighten(candidate, i, arena);
        informative |= profile_is_informative(candidate, i);
    }
    if (!informative)
        profile_span_runs(candidate, arena);
}

/* Fails if the runs differ in rank. */
static bool declare_rank(const Case *subject, const Evaluation *runs, ValueId id,
                         Declaration *declared) {
    declared->has_shape = true;
    declared->shape.rank = evaluation_value(runs, id)->shape.rank;
    for (int axis = 0; axis < declared->shape.rank; axis++)
        declared->shape.dims[axis] = DYNAMIC_EXTENT;
    for (size_t run = 1; run < case_run_count(subject); run++)
        if (evaluation_value(&runs[run], id)->shape.rank != declared->shape.rank)
            return false;
    return true;
}

void declare_missing_ranks(Case *subject, Arena *arena) {
    const Evaluation *runs = NULL;
    LIST_EACH (id, subject->model.graph.outputs) {
        Value *output = model_value(&subject->model, *id);
        Declaration declared = *output->declared;
        Status ignored;
        if (declared.has_shape || declared.container)
            continue;
        if (!runs && !(runs = reference_runs(subject, (ReferenceOptions){0}, arena, &ignored)))
            return;
        if (declare_rank(subject, runs, *id, &declared))
            output->declared = arena_copy(arena, &declared, sizeof declared);
    }
}

bool tidy_case(Case *candidate, Arena *arena) {
    Model *model = &candidate->model;
    Status ignored;
    case_prune(candidate, arena);
    own_outputs(model, &model->graph, arena);
    NameMap names = name_map_new(arena, model->values.count);
    make_names_unique(model, &model->graph, &names, arena);
    if (!model_check(model, &ignored))
        return false;
    fit_profile(candidate, arena);
    case_declare(candidate, arena);
    if (!case_check(candidate, arena, &ignored))
        return false;
    declare_missing_ranks(candidate, arena);
    return true;
}

bool tidy_variant(Case *variant, const Case *original, Arena *arena) {
    NodeSites sites = graph_all_nodes(&variant->model.graph, arena);
    LIST_EACH (site, sites)
        LIST_EACH (id, site->node->outputs)
            if (*id != NO_VALUE)
                model_value(&variant->model, *id)->declared = NULL;
    return tidy_case(variant, arena) &&
           case_count_refusable(variant, arena) <= case_count_refusable(original, arena);
}
