#include "fuzz/gen/aim.h"

#include <string.h>

#include "graph/check/model_check.h"
#include "graph/formats/case_files.h"

bool aim_read_requirements(const AimFlags *flags, Arena *arena, Requirements *required,
                           Status *status) {
    *required = (Requirements){0};
    LIST_EACH (text, flags->requirements)
        if (!requirements_add(required, *text, arena, status))
            return false;
    LIST_EACH (text, flags->ranges)
        if (!number_lists_parse(*text, arena, &required->ranges, status))
            return FAIL_IN(status, "--val-range %s", *text);
    return true;
}

static int find_symbol(Aim *aim, const char *name, Arena *arena) {
    for (size_t i = 0; name && i < aim->symbols.count; i++)
        if (strcmp(aim->symbols.items[i].name, name) == 0)
            return (int)i;
    Symbol symbol = {name ? name : ""};
    Binding binding = {symbol.name};
    for (binding.size = 1; binding.size <= LARGEST_SYMBOL; binding.size++)
        if (requirements_allow(&aim->required, &(Bindings){&binding, 1}))
            LIST_PUSH(arena, symbol.sizes, (int32_t)binding.size);
    LIST_PUSH(arena, aim->symbols, symbol);
    return (int)aim->symbols.count - 1;
}

static bool list_symbols(Aim *aim, Arena *arena, Status *status) {
    const Model *model = aim->required.model;
    aim->symbol_at = arena_zeroed(arena, model->graph.inputs.count * sizeof *aim->symbol_at);
    for (size_t i = 0; i < model->graph.inputs.count; i++) {
        const Value *input = model_value(model, model->graph.inputs.items[i]);
        const Declaration *declared = input->declared;
        if (!declared->has_shape)
            return FAIL(status, STATUS_INVALID, "the input %s has no declared rank", input->name);
        for (int axis = 0; axis < declared->shape.rank; axis++)
            aim->symbol_at[i][axis] = declared->shape.dims[axis] == DYNAMIC_EXTENT
                                          ? find_symbol(aim, declared->symbols[axis], arena)
                                          : -1;
    }
    LIST_EACH (symbol, aim->symbols)
        if (symbol->sizes.count == 0)
            return FAIL(status, STATUS_INVALID, "no size of %s from 1 to %d meets --require",
                        symbol->name, LARGEST_SYMBOL);
    return true;
}

const Aim *aim_load(const AimFlags *flags, Arena *arena, Status *status) {
    Aim *aim = ARENA_NEW(arena, Aim, 1);
    aim->flags = *flags;
    Model *model = flags->like && *flags->like ? ARENA_NEW(arena, Model, 1) : NULL;
    if (!aim_read_requirements(flags, arena, &aim->required, status) ||
        (model && !case_read_model(flags->like, arena, model, status)))
        return NULL;
    if ((!model || model_check(model, status)) &&
        requirements_set_model(&aim->required, model, status) &&
        (!model || list_symbols(aim, arena, status)))
        return aim;
    if (model)
        status_prefix(status, "%s", flags->like);
    return NULL;
}
