#include "graph/feed/requirements.h"

#include <float.h>
#include <string.h>
#include <strings.h>

#include "graph/check/case_check.h"
#include "graph/edit/edit.h"
#include "graph/formats/onnx.h"

bool requirements_add(Requirements *required, const char *text, Arena *arena, Status *status) {
    Condition condition;
    if (strcasecmp(text, "finite") == 0)
        required->is_finite = true;
    else if (strcasecmp(text, "nonempty") == 0)
        required->is_nonempty = true;
    else if (condition_parse(text, arena, &condition, status))
        LIST_PUSH(arena, required->conditions, condition);
    else
        return FAIL_IN(status, "--require '%.100s'", text);
    return true;
}

static bool check_symbol(const Model *model, const char *symbol, Status *status) {
    if (!model)
        return FAIL(status, STATUS_INVALID,
                    "%s must be a symbolic extent of a model, so name one with --like", symbol);
    Phrase all = {""};
    LIST_EACH (id, model->graph.inputs) {
        const Declaration *declared = model_value(model, *id)->declared;
        for (int axis = 0; axis < declared->shape.rank; axis++) {
            const char *own = declared->symbols[axis];
            if (own && strcmp(own, symbol) == 0)
                return true;
            if (own && !strstr(phrase("%s,", all.text).text, phrase(" %s,", own).text))
                all = phrase("%s%s %s", all.text, *all.text ? "," : "", own);
        }
    }
    return FAIL(status, STATUS_INVALID,
                "the model's inputs have no symbolic extent %s; they have%s", symbol,
                *all.text ? all.text : " none");
}

bool requirements_set_model(Requirements *required, const Model *model, Status *status) {
    required->model = model;
    LIST_EACH (condition, required->conditions)
        LIST_EACH (symbol, condition->symbols)
            if (!check_symbol(model, *symbol, status))
                return FAIL_IN(status, "--require '%s'", condition->text);
    return ranges_check(&required->ranges, model, status);
}

bool requirements_name(const Requirements *required, const char *symbol) {
    LIST_EACH (condition, required->conditions)
        if (symbol && strings_contain(&condition->symbols, symbol))
            return true;
    return false;
}

static const Condition *broken_condition(const Requirements *required, const Bindings *bindings) {
    LIST_EACH (condition, required->conditions)
        if (!condition_may_hold(condition, bindings))
            return condition;
    return NULL;
}

bool requirements_allow(const Requirements *required, const Bindings *bindings) {
    return !broken_condition(required, bindings);
}

Bounds requirements_bounds(const Requirements *required, const char *name) {
    const NamedNumbers *range = range_for(&required->ranges, name);
    return range ? (Bounds){true, range->numbers.items[0], range->numbers.items[1]}
                 : (Bounds){required->is_finite, -DBL_MAX, DBL_MAX};
}

bool bounds_hold(Bounds bounds, const Tensor *tensor) {
    int64_t count = bounds.are_set && tensor->data ? tensor_count(tensor) : 0;
    for (int64_t i = 0; i < count; i++)
        if (!(tensor_real(tensor, i) >= bounds.low && tensor_real(tensor, i) <= bounds.high))
            return false;
    return true;
}

/* Fails if the symbol has another size already. */
static bool bind(Bindings *bindings, Binding binding, Arena *arena) {
    const Binding *earlier = bindings_find(bindings, binding.symbol);
    if (earlier)
        return earlier->size == binding.size;
    LIST_PUSH(arena, *bindings, binding);
    return true;
}

/* An experiment may have declared an input anew, so the model's own symbols come first. */
static const char *symbol_of(const Requirements *required, const Value *input, int rank, int axis) {
    const Model *model = required->model;
    ValueId id = model_find_named(model, &model->graph.inputs, input->name);
    const Declaration *sources[] = {id == NO_VALUE ? NULL : model_value(model, id)->declared,
                                    input->declared};
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        if (sources[i] && sources[i]->shape.rank == rank &&
            requirements_name(required, sources[i]->symbols[axis]))
            return sources[i]->symbols[axis];
    return NULL;
}

static bool check_extents(const Requirements *required, const Model *model, const TensorList *run,
                          Arena *arena, Status *status) {
    Bindings bindings = {0};
    for (size_t i = 0; i < run->count; i++) {
        const Shape *shape = &run->items[i].shape;
        const Value *input = model_value(model, model->graph.inputs.items[i]);
        if (required->is_nonempty && shape_count(shape) == 0)
            return FAIL(status, STATUS_UNSUPPORTED, "%s breaks --require nonempty", input->name);
        for (int axis = 0; required->conditions.count > 0 && axis < shape->rank; axis++) {
            const char *symbol = symbol_of(required, input, shape->rank, axis);
            if (symbol && !bind(&bindings, (Binding){symbol, shape->dims[axis]}, arena))
                return FAIL(status, STATUS_UNSUPPORTED, "the extent %s has two sizes", symbol);
        }
    }
    const Condition *broken = broken_condition(required, &bindings);
    return !broken ||
           FAIL(status, STATUS_UNSUPPORTED, "its extents break --require '%s'", broken->text);
}

/* A range for all inputs is not meant for indices, flags or shapes. */
static bool check_values(const Requirements *required, const Model *model, const TensorList *run,
                         Arena *arena, Status *status) {
    for (size_t i = 0; i < run->count; i++) {
        ValueId id = model->graph.inputs.items[i];
        const char *name = model_value(model, id)->name;
        const NamedNumbers *range = range_for(&required->ranges, name);
        bool is_named = range && *range->name;
        if (bounds_hold(requirements_bounds(required, name), &run->items[i]) ||
            (!is_named &&
             (!dtype_is_float(run->items[i].dtype) || model_shape_values(model, arena)[id])))
            continue;
        return FAIL(status, STATUS_UNSUPPORTED, "%s breaks %s", name,
                    range ? "--val-range" : "--require finite");
    }
    return true;
}

bool requirements_check(const Requirements *required, const Case *subject, Status *status) {
    Arena arena = {0};
    bool holds = true;
    for (size_t run = 0; holds && run < case_run_count(subject); run++)
        holds = check_extents(required, &subject->model, case_run(subject, run), &arena, status) &&
                check_values(required, &subject->model, case_run(subject, run), &arena, status);
    arena_free(&arena);
    return holds;
}

/* Its encoding, without what tidying a case changes. */
static Bytes graph_bytes(const Model *model, Arena *arena) {
    Model bare = case_fork(&(Case){*model}, arena).model;
    bare.file = NULL;
    LIST_EACH (value, bare.values)
        value->declared = NULL;
    for (int side = 0; side < 2; side++)
        LIST_EACH (id, *(side ? &bare.graph.outputs : &bare.graph.inputs))
            model_value(&bare, *id)->declared = arena_copy(
                arena, &(Declaration){model_value(model, *id)->dtype}, sizeof(Declaration));
    NodeSites sites = graph_all_nodes(&bare.graph, arena);
    LIST_EACH (site, sites)
        site->node->name = NULL;
    return onnx_write_model(&bare, arena);
}

static bool run_fits(const TensorList *run, const Model *model, Arena *arena) {
    Bindings bindings = {0};
    Status ignored;
    for (size_t i = 0; i < run->count; i++) {
        const Value *input = model_value(model, model->graph.inputs.items[i]);
        const Shape *shape = &run->items[i].shape;
        if (!tensor_fits_declaration(&run->items[i], input, &ignored))
            return false;
        for (int axis = 0; axis < shape->rank; axis++)
            if (input->declared->symbols[axis] &&
                !bind(&bindings, (Binding){input->declared->symbols[axis], shape->dims[axis]},
                      arena))
                return false;
    }
    return true;
}

bool case_is_of_model(const Case *subject, const Model *model) {
    Arena arena = {0};
    Bytes own = graph_bytes(&subject->model, &arena);
    Bytes other = graph_bytes(model, &arena);
    bool is_same = own.size == other.size && memcmp(own.data, other.data, own.size) == 0;
    for (size_t run = 0; is_same && run < case_run_count(subject); run++)
        is_same = run_fits(case_run(subject, run), model, &arena);
    arena_free(&arena);
    return is_same;
}
