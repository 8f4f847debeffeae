/* Lowers ranks. */
#include "fuzz/shrink/passes.h"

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

/* Removes an axis of extent 1, counted from the end: from all tensors of the first input's rank,
 * and then from each tensor alone. */
Proposal drop_axis(const Edit *edit, size_t index) {
    Case *candidate = edit->candidate;
    int from_end = MAX_RANK - 1 - (int)take_digit(&index, MAX_RANK);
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
        for (size_t lane = 0; lane < (source->constant ? 1 : candidate->lanes.count); lane++)
            remove_axis(&source_tensor(candidate, source, lane)->shape, from_end);
        proposal = PROPOSED;
    }
    return proposal;
}
