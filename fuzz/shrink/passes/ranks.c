/* Lowers ranks. */
#include <string.h>

#include "fuzz/shrink/passes/passes.h"
#include "graph/ops.h"

static bool has_unit_axis(const Case *candidate, const Source *source, int from_end) {
    for (size_t lane = 0; lane < candidate->lanes.count; lane++) {
        const Shape *shape = &source_tensor(candidate, source, lane)->shape;
        if (from_end >= shape->rank || shape->dims[shape->rank - 1 - from_end] != 1)
            return false;
    }
    return true;
}

static void remove_axis(Shape *shape, int from_end) {
    for (int axis = shape->rank - from_end; axis < shape->rank; axis++)
        shape->dims[axis - 1] = shape->dims[axis];
    shape->rank--;
}

/* A list with a number for each axis, or for each spatial one, loses that of the axis. pads has
 * two, and perm names it. */
static void shorten_list(Tensor *list, const char *name, int rank, int from_end, Arena *arena) {
    int64_t halves = strcmp(name, "pads") == 0 ? 2 : 1;
    int64_t length = tensor_count(list) / halves;
    if (!list->data || list->shape.rank != 1 || from_end >= length ||
        (length != rank && length != rank - 2))
        return;
    Tensor shorter = tensor_copy(arena, list);
    int64_t axis = rank - 1 - from_end;
    shorter.shape.dims[0] = 0;
    for (int64_t i = 0; i < tensor_count(list); i++) {
        int64_t kept = shorter.shape.dims[0];
        bool is_permutation = strcmp(name, "perm") == 0;
        if (is_permutation ? tensor_integer(list, i) == axis : i % length == length - 1 - from_end)
            continue;
        tensor_copy_element(&shorter, kept, list, i);
        if (is_permutation && tensor_integer(list, i) > axis)
            tensor_set_integer(&shorter, kept, tensor_integer(list, i) - 1);
        shorter.shape.dims[0]++;
    }
    *list = shorter;
}

static void shorten_lists(const Edit *edit, const Sources *sources, int rank, int from_end) {
    Case *candidate = edit->candidate;
    NodeSites sites = graph_all_nodes(&candidate->model.graph, edit->arena);
    LIST_EACH (site, sites) {
        const Node *node = site->node;
        LIST_EACH (attribute, node->attributes)
            if (attribute->type == ATTRIBUTE_INTS && !op_has(node->op, TRAIT_LITERAL))
                shorten_list(own_tensor(&attribute->tensor, edit->arena), attribute->name, rank,
                             from_end, edit->arena);
        for (size_t position = 0; position < node->inputs.count; position++)
            LIST_EACH (source, *sources)
                for (size_t lane = 0; source->id == node_input(node, position) &&
                                      known_as_shape_value(edit->best, source->id) &&
                                      lane < source_lanes(candidate, source);
                     lane++)
                    shorten_list(source_tensor(candidate, source, lane),
                                 op_operand(node->op, position)->name, rank, from_end, edit->arena);
    }
}

/* Removes an axis of extent 1, counted from the end: from all tensors of the first input's rank,
 * with or without its numbers in the lists, and then from each tensor alone. */
Proposal drop_axis(const Edit *edit, size_t index) {
    Case *candidate = edit->candidate;
    int from_end = MAX_RANK - 1 - (int)take_digit(&index, MAX_RANK);
    bool with_lists = index == 0;
    index -= index > 0;
    Sources sources = case_sources(candidate, edit->arena);
    if (index > sources.count || sources.count == 0)
        return NO_MORE;
    int rank = source_tensor(candidate, &sources.items[0], LANE_OPT)->shape.rank;
    Proposal proposal = NOT_APPLICABLE;
    for (size_t i = 0; i < sources.count; i++) {
        const Source *source = &sources.items[i];
        bool chosen = index == 0 ? source_tensor(candidate, source, LANE_OPT)->shape.rank == rank
                                 : index == i + 1;
        if (!chosen || known_as_shape_value(edit->best, source->id) ||
            !has_unit_axis(candidate, source, from_end))
            continue;
        for (size_t lane = 0; lane < source_lanes(candidate, source); lane++)
            remove_axis(&source_tensor(candidate, source, lane)->shape, from_end);
        proposal = PROPOSED;
    }
    if (with_lists && proposal == PROPOSED)
        shorten_lists(edit, &sources, rank, from_end);
    return proposal;
}
