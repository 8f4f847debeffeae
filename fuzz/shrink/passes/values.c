/* Passes that make stored values plain. An input changes in all runs alike, so equal runs stay so.
 */
#include "fuzz/shrink/passes/passes.h"
#include "fuzz/shrink/privacy.h"
#include "fuzz/shrink/size.h"
#include "graph/ops.h"

static void convert(Tensor *tensor, DType from, DType to, Arena *arena) {
    Tensor old = *tensor;
    if (old.dtype != from)
        return;
    *tensor = old.data ? tensor_new(arena, to, &old.shape) : (Tensor){to, old.shape};
    for (int64_t i = 0; old.data && i < tensor_count(tensor); i++) {
        if (dtype_is_float(to))
            tensor_set_real(tensor, i, tensor_real(&old, i));
        else
            tensor_set_integer(tensor, i, tensor_integer(&old, i));
    }
}

static void convert_attributes(const Edit *edit, DType from, DType to) {
    NodeSites sites = graph_all_nodes(&edit->candidate->model.graph, edit->arena);
    LIST_EACH (site, sites) {
        LIST_EACH (attribute, site->node->attributes) {
            if (op_attribute(site->node->op, attribute->name)->names_type &&
                attribute->integer == from)
                attribute->integer = to;
            if (attribute->type == ATTRIBUTE_TENSOR)
                convert(own_tensor(&attribute->tensor, edit->arena), from, to, edit->arena);
        }
    }
}

/* Turns one type into float32 throughout, or an integer type into int64. A repro in those says
 * that the type is not the cause. */
Proposal simplify_type(const Edit *edit, size_t index) {
    DType to = take_digit(&index, 2) ? DTYPE_INT64 : DTYPE_FLOAT32;
    if (index >= DTYPE_LIMIT)
        return NO_MORE;
    DType from = (DType)index;
    if (!dtype_in(from, (to == DTYPE_INT64 ? DTYPES_INTEGER : DTYPES_NUMBER) & ~PLAIN_DTYPES))
        return NOT_APPLICABLE;
    Case *candidate = edit->candidate;
    Proposal proposal = NOT_APPLICABLE;
    LIST_EACH (value, candidate->model.values) {
        if (value->dtype != from)
            continue;
        proposal = PROPOSED;
        value->dtype = to;
        if (value->declared) {
            Declaration *declared = arena_copy(edit->arena, value->declared, sizeof *declared);
            declared->dtype = to;
            value->declared = declared;
        }
    }
    Sources sources = case_sources(candidate, edit->arena);
    LIST_EACH (source, sources)
        for (size_t lane = 0; lane < source_lanes(candidate, source); lane++)
            convert(source_tensor(candidate, source, lane), from, to, edit->arena);
    convert_attributes(edit, from, to);
    return proposal;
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

static bool is_scalar_constant(const Source *source) {
    return source->constant && tensor_count(source->constant) == 1;
}

/* Changes the part numbered `part` of `parts` equal ones. */
static Proposal change_part(const Edit *edit, const Source *source, Change change, int64_t part,
                            int64_t parts) {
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

static Proposal change_tensor(const Edit *edit, size_t index, Change change, int64_t part,
                              int64_t parts) {
    Sources sources = case_sources(edit->candidate, edit->arena);
    if (index >= sources.count)
        return NO_MORE;
    const Source *source = &sources.items[index];
    return is_scalar_constant(source) ? NOT_APPLICABLE
                                      : change_part(edit, source, change, part, parts);
}

Proposal simplify_tensor(const Edit *edit, size_t index) {
    Change change = (Change)take_digit(&index, CHANGES);
    return change_tensor(edit, index, change, 0, 1);
}

Proposal simplify_scalar_constant(const Edit *edit, size_t index) {
    Change change = (Change)take_digit(&index, CHANGES);
    Sources sources = case_sources(edit->candidate, edit->arena);
    if (index >= sources.count)
        return NO_MORE;
    const Source *source = &sources.items[index];
    if (!is_scalar_constant(source) ||
        (isfinite(tensor_real(source->constant, 0)) && tensor_is_plain(source->constant)))
        return NOT_APPLICABLE;
    return change_part(edit, source, change, 0, 1);
}

/* Halves, quarters and so on, down to sixteenths: single elements, in a small tensor. */
Proposal simplify_elements(const Edit *edit, size_t index) {
    enum { PIECES = 2 + 4 + 8 + 16 };
    Change change = (Change)take_digit(&index, CHANGES);
    int64_t part = (int64_t)take_digit(&index, PIECES);
    int64_t parts = 2;
    for (; part >= parts; parts *= 2)
        part -= parts;
    return change_tensor(edit, index, change, part, parts);
}
