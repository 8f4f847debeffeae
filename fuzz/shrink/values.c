/* Passes that make stored values plain. An input changes in all runs alike, so equal runs stay so.
 */
#include "fuzz/shrink/passes.h"

static void widen(Tensor *tensor, Arena *arena) {
    Tensor half = *tensor;
    tensor->dtype = DTYPE_FLOAT32;
    if (!half.data)
        return;
    *tensor = tensor_new(arena, DTYPE_FLOAT32, &half.shape);
    for (int64_t i = 0; i < tensor_count(tensor); i++)
        tensor_set_real(tensor, i, tensor_real(&half, i));
}

/* A repro in float32 says that the type is not the cause. */
Proposal widen_halves(const Edit *edit, size_t index) {
    if (index > 0)
        return NO_MORE;
    Case *candidate = edit->candidate;
    Sources sources = case_sources(candidate, edit->arena);
    LIST_EACH (source, sources)
        for (size_t lane = 0; lane < candidate->lanes.count; lane++)
            if (source_tensor(candidate, source, lane)->dtype == DTYPE_FLOAT16)
                widen(source_tensor(candidate, source, lane), edit->arena);
    LIST_EACH (value, candidate->model.values) {
        if (value->dtype != DTYPE_FLOAT16)
            continue;
        value->dtype = DTYPE_FLOAT32;
        if (value->declared) {
            Declaration *declared = arena_copy(edit->arena, value->declared, sizeof *declared);
            declared->dtype = DTYPE_FLOAT32;
            value->declared = declared;
        }
    }
    return PROPOSED;
}

typedef enum { TO_ZERO, TO_ONE, TO_RAMP, TO_WHOLE, TO_SMALLER, CHANGES } Change;

static void change_element(Tensor *tensor, int64_t element, Change change) {
    const int64_t ramp_length = 16;
    const double instead_of_infinity = 64;
    double value = tensor_real(tensor, element);
    if (!isfinite(value))
        value = copysign(instead_of_infinity, value);
    const double results[CHANGES] = {0, 1, (double)(element % ramp_length), ceil(value) + 0.0,
                                     trunc(value / 2) + 0.0};
    if (dtype_is_float(tensor->dtype) || change != TO_WHOLE)
        tensor_set_real(tensor, element, results[change]);
}

/* Changes part `part` of `parts` of a source. */
static Proposal change_part(const Edit *edit, size_t source_index, Change change, int64_t part,
                            int64_t parts) {
    Sources sources = case_sources(edit->candidate, edit->arena);
    if (source_index >= sources.count)
        return NO_MORE;
    const Source *source = &sources.items[source_index];
    if (known_as_shape_value(edit->best, source->id))
        return NOT_APPLICABLE;
    Proposal proposal = NOT_APPLICABLE;
    for (size_t lane = FIRST_RUN_LANE;
         lane < (source->constant ? FIRST_RUN_LANE + 1 : edit->candidate->lanes.count); lane++) {
        Tensor *tensor = source_tensor(edit->candidate, source, lane);
        int64_t count = tensor_count(tensor);
        if (parts >= 2 * count)
            continue;
        Tensor changed = tensor_copy(edit->arena, tensor);
        for (int64_t i = part * count / parts; i < (part + 1) * count / parts; i++)
            change_element(&changed, i, change);
        if (!tensor_identical(&changed, tensor))
            proposal = PROPOSED;
        *tensor = changed;
    }
    return proposal;
}

Proposal simplify_tensor(const Edit *edit, size_t index) {
    Change change = (Change)take_digit(&index, CHANGES);
    return change_part(edit, index, change, 0, 1);
}

/* Halves, quarters and so on, down to sixteenths: single elements, in a small tensor. */
Proposal simplify_elements(const Edit *edit, size_t index) {
    enum { PIECES = 2 + 4 + 8 + 16 };
    Change change = (Change)take_digit(&index, CHANGES);
    int64_t part = (int64_t)take_digit(&index, PIECES);
    int64_t parts = 2;
    for (; part >= parts; parts *= 2)
        part -= parts;
    return change_part(edit, index, change, part, parts);
}
