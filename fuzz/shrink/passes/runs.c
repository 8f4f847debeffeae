/* Passes over the runs, the profile and the inputs. */
#include "fuzz/shrink/passes/passes.h"
#include "graph/edit/edit.h"
#include "graph/profile.h"

Proposal keep_one_run(const Edit *edit, size_t index) {
    Case *candidate = edit->candidate;
    if (case_run_count(candidate) == 1 || index >= case_run_count(candidate))
        return NO_MORE;
    *case_run(candidate, 0) = *case_run(candidate, index);
    candidate->lanes.count = FIRST_RUN_LANE + 1;
    return PROPOSED;
}

/* Each run is dropped in two ways: the second states the profile that the runs had spanned. */
Proposal drop_run(const Edit *edit, size_t index) {
    Case *candidate = edit->candidate;
    bool keeps_span = take_digit(&index, 2);
    if (case_run_count(candidate) == 1 || index >= case_run_count(candidate))
        return NO_MORE;
    if (keeps_span && candidate->states_profile)
        return NOT_APPLICABLE;
    candidate->states_profile |= keeps_span;
    LIST_REMOVE(candidate->lanes, FIRST_RUN_LANE + index);
    return PROPOSED;
}

Proposal drop_profile(const Edit *edit, size_t index) {
    if (index > 0 || !edit->candidate->states_profile)
        return NO_MORE;
    edit->candidate->states_profile = false;
    return PROPOSED;
}

/* All inputs at once, for those whose extents are tied, and then each alone. */
Proposal tighten_profile(const Edit *edit, size_t index) {
    size_t inputs = edit->candidate->model.graph.inputs.count;
    if (index > inputs || !edit->candidate->states_profile)
        return NO_MORE;
    for (size_t i = 0; i < inputs; i++)
        if (index == 0 || index == i + 1)
            profile_tighten(edit->candidate, i, edit->arena);
    return PROPOSED;
}

/* Feeds one input where another of its type and rank was read. */
Proposal merge_inputs(const Edit *edit, size_t index) {
    Graph *graph = &edit->candidate->model.graph;
    if (index >= graph->inputs.count * graph->inputs.count)
        return NO_MORE;
    size_t kept = take_digit(&index, graph->inputs.count);
    const Tensor *first = case_input(edit->candidate, FIRST_RUN_LANE, kept);
    const Tensor *second = case_input(edit->candidate, FIRST_RUN_LANE, index);
    if (kept == index || first->dtype != second->dtype || first->shape.rank != second->shape.rank)
        return NOT_APPLICABLE;
    graph_replace_uses(graph, graph->inputs.items[index], graph->inputs.items[kept]);
    return PROPOSED;
}

/* A constant that must keep an input's shape, as an If's other branch may, pins its extents. */
Proposal merge_constant(const Edit *edit, size_t index) {
    enum { MOST_PLAIN_ELEMENTS = 8 };
    Graph *graph = &edit->candidate->model.graph;
    Sources sources = case_sources(edit->candidate, edit->arena);
    if (index >= graph->inputs.count * sources.count)
        return NO_MORE;
    size_t kept = take_digit(&index, graph->inputs.count);
    const Tensor *input = case_input(edit->candidate, FIRST_RUN_LANE, kept);
    const Tensor *constant = sources.items[index].constant;
    if (!constant || !tensor_matches(constant, input) || tensor_count(input) <= MOST_PLAIN_ELEMENTS)
        return NOT_APPLICABLE;
    graph_replace_uses(graph, sources.items[index].id, graph->inputs.items[kept]);
    return PROPOSED;
}

/* Without a declaration, only the extents that vary are declared symbolic. */
Proposal make_input_static(const Edit *edit, size_t index) {
    Model *model = &edit->candidate->model;
    if (index >= model->graph.inputs.count)
        return NO_MORE;
    model_value(model, model->graph.inputs.items[index])->declared = NULL;
    return PROPOSED;
}

static size_t largest_input(const Case *subject) {
    const TensorList *inputs = case_run(subject, 0);
    size_t largest = 0;
    for (size_t i = 1; i < inputs->count; i++)
        if (tensor_count(&inputs->items[i]) > tensor_count(&inputs->items[largest]))
            largest = i;
    return largest;
}

/* The largest input stays, so that the repro does not fold into a constant. */
Proposal make_input_constant(const Edit *edit, size_t index) {
    Case *candidate = edit->candidate;
    Graph *graph = &candidate->model.graph;
    size_t input = index + (index >= largest_input(candidate));
    if (input >= graph->inputs.count)
        return NO_MORE;
    ValueId id = graph->inputs.items[input];
    Value *value = model_value(&candidate->model, id);
    value->initializer =
        arena_copy(edit->arena, case_input(candidate, FIRST_RUN_LANE, input), sizeof(Tensor));
    value->declared = NULL;
    LIST_PUSH(edit->arena, graph->initializers, id);
    LIST_REMOVE(graph->inputs, input);
    LIST_EACH (lane, candidate->lanes)
        LIST_REMOVE(*lane, input);
    return PROPOSED;
}

/* For the same reason, a case that has no input gets one. */
Proposal make_constant_input(const Edit *edit, size_t index) {
    Case *candidate = edit->candidate;
    Graph *graph = &candidate->model.graph;
    NodeSites sites = graph_all_nodes(graph, edit->arena);
    if (graph->inputs.count > 0 || index >= sites.count)
        return NO_MORE;
    ValueId id = node_input(sites.items[index].node, 0);
    const Tensor *constant =
        id == NO_VALUE ? NULL : model_value(&candidate->model, id)->initializer;
    if (!constant)
        return NOT_APPLICABLE;
    ValueId input = model_add_value(&candidate->model, edit->arena, "x", constant->dtype);
    graph_replace_uses(graph, id, input);
    LIST_PUSH(edit->arena, graph->inputs, input);
    LIST_EACH (lane, candidate->lanes)
        LIST_PUSH(edit->arena, *lane, *constant);
    candidate->states_profile = false;
    return PROPOSED;
}
