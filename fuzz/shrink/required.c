#include "fuzz/shrink/required.h"

#include <string.h>

#include "fuzz/shrink/passes/passes.h"
#include "graph/edit/edit.h"

typedef struct {
    size_t input;
    int axis;
} Axis;

static Value *input_value(const Case *subject, size_t input) {
    return model_value(&subject->model, subject->model.graph.inputs.items[input]);
}

static bool find_axis(const Case *subject, const char *symbol, Axis *found) {
    for (found->input = 0; found->input < subject->model.graph.inputs.count; found->input++) {
        const Declaration *declared = input_value(subject, found->input)->declared;
        for (found->axis = 0; found->axis < declared->shape.rank; found->axis++)
            if (declared->symbols[found->axis] &&
                strcmp(declared->symbols[found->axis], symbol) == 0)
                return true;
    }
    return false;
}

static int64_t size_in_run(const Case *subject, size_t run, Axis axis) {
    return case_run(subject, run)->items[axis.input].shape.dims[axis.axis];
}

/* A piece of a case may have only one of its runs. */
static bool follows(const Case *subject, Axis axis, const Case *parent, Axis leader) {
    for (size_t run = 0; run < case_run_count(subject); run++) {
        bool is_found = false;
        for (size_t other = 0; other < case_run_count(parent); other++)
            is_found |= size_in_run(subject, run, axis) == size_in_run(parent, other, leader);
        if (!is_found)
            return false;
    }
    return true;
}

static bool is_unchanged(const Value *input, const Case *parent) {
    ValueId id = model_find_named(&parent->model, &parent->model.graph.inputs, input->name);
    return id != NO_VALUE &&
           model_value(&parent->model, id)->declared->shape.rank == input->declared->shape.rank;
}

static void inherit_symbol(Case *subject, const Case *parent, const Requirements *required,
                           const char *symbol, Arena *arena) {
    Axis leader;
    Axis own;
    if (!find_axis(parent, symbol, &leader))
        return;
    bool is_lost = !find_axis(subject, symbol, &own);
    for (own.input = 0; own.input < subject->model.graph.inputs.count; own.input++) {
        Value *input = input_value(subject, own.input);
        if (!is_lost && is_unchanged(input, parent))
            continue;
        for (own.axis = 0; own.axis < input->declared->shape.rank; own.axis++) {
            if (requirements_name(required, input->declared->symbols[own.axis]) ||
                !follows(subject, own, parent, leader))
                continue;
            Declaration *declared = arena_copy(arena, input->declared, sizeof *declared);
            declared->shape.dims[own.axis] = DYNAMIC_EXTENT;
            declared->symbols[own.axis] = symbol;
            input->declared = declared;
        }
    }
}

void case_inherit_symbols(Case *subject, const Case *parent, const Requirements *required,
                          Arena *arena) {
    LIST_EACH (condition, required->conditions)
        LIST_EACH (symbol, condition->symbols)
            inherit_symbol(subject, parent, required, *symbol, arena);
}

static size_t count_strays(const Case *original, const Requirements *required, Arena *arena) {
    if (!required->is_finite && required->ranges.count == 0)
        return 0;
    Case subject = case_fork(original, arena);
    Sources sources = case_sources(&subject, arena);
    size_t strays = 0;
    LIST_EACH (source, sources) {
        Bounds bounds =
            requirements_bounds(required, model_value(&subject.model, source->id)->name);
        bool holds = true;
        for (size_t lane = 0; lane < source_lanes(&subject, source); lane++)
            holds &= bounds_hold(bounds, source_tensor(&subject, source, lane));
        strays += !holds;
    }
    return strays;
}

bool edit_keeps_requirements(const Case *candidate, const Case *parent,
                             const Requirements *required, Arena *arena) {
    bool is_cut =
        graph_node_count(&candidate->model.graph) < graph_node_count(&parent->model.graph);
    Axis ignored;
    LIST_EACH (condition, required->conditions)
        LIST_EACH (symbol, condition->symbols)
            if (!is_cut && find_axis(parent, *symbol, &ignored) &&
                !find_axis(candidate, *symbol, &ignored))
                return false;
    return count_strays(candidate, required, arena) <= count_strays(parent, required, arena);
}
