#include <string.h>

#include "graph/edit/edit.h"
#include "graph/ops.h"
#include "graph/ops/control.h"

/* A symbolic extent, by the input axis that first had it. */
typedef struct {
    size_t input;
    int axis;
    const char *name;
} Symbol;

typedef LIST(Symbol) Symbols;

static int64_t extent_in(const Case *subject, size_t lane, size_t input, int axis) {
    return case_input(subject, lane, input)->shape.dims[axis];
}

static bool varies(const Case *subject, size_t input, int axis) {
    for (size_t lane = 1; lane < subject->lanes.count; lane++)
        if (extent_in(subject, lane, input, axis) != extent_in(subject, 0, input, axis))
            return true;
    return false;
}

static bool moves_with(const Case *subject, const Symbol *symbol, size_t input, int axis) {
    for (size_t lane = 0; lane < subject->lanes.count; lane++)
        if (extent_in(subject, lane, input, axis) !=
            extent_in(subject, lane, symbol->input, symbol->axis))
            return false;
    return true;
}

static bool is_taken(const Symbols *symbols, const char *name) {
    LIST_EACH (symbol, *symbols)
        if (strcmp(symbol->name, name) == 0)
            return true;
    return false;
}

/* ONNX reads one name as one extent, so a name is shared only by axes that are always equal. */
static const char *symbol_for(const Case *subject, Symbols *symbols, Symbol wanted, Arena *arena) {
    bool keeps_name = wanted.name && !is_taken(symbols, wanted.name);
    LIST_EACH (symbol, *symbols)
        if (wanted.name && strcmp(symbol->name, wanted.name) == 0 &&
            moves_with(subject, symbol, wanted.input, wanted.axis))
            return symbol->name;
    LIST_EACH (symbol, *symbols)
        if (!keeps_name && moves_with(subject, symbol, wanted.input, wanted.axis))
            return symbol->name;
    for (size_t number = symbols->count; !wanted.name || is_taken(symbols, wanted.name); number++)
        wanted.name = arena_format(arena, "n%zu", number);
    LIST_PUSH(arena, *symbols, wanted);
    return wanted.name;
}

static const Declaration *declare_input(const Case *subject, size_t input, Symbols *symbols,
                                        Arena *arena) {
    const Value *value = model_value(&subject->model, subject->model.graph.inputs.items[input]);
    if (value->container)
        return arena_copy(arena, &(Declaration){value->dtype, .container = value->container},
                          sizeof(Declaration));
    Declaration declared = {value->dtype, true, case_input(subject, FIRST_RUN_LANE, input)->shape};
    const Declaration *old = value->declared;
    bool comparable = old && old->has_shape && old->shape.rank == declared.shape.rank;
    for (int axis = 0; axis < declared.shape.rank; axis++) {
        bool was_symbolic = comparable && old->shape.dims[axis] == DYNAMIC_EXTENT;
        if (!was_symbolic && !varies(subject, input, axis))
            continue;
        declared.shape.dims[axis] = DYNAMIC_EXTENT;
        declared.is_minus_one[axis] = was_symbolic && old->is_minus_one[axis];
        if (declared.is_minus_one[axis])
            continue;
        Symbol wanted = {input, axis, was_symbolic ? old->symbols[axis] : NULL};
        declared.symbols[axis] = symbol_for(subject, symbols, wanted, arena);
    }
    return arena_copy(arena, &declared, sizeof declared);
}

/* Where some lane's shape is unknown, only the rank is promised. */
static Declaration *declare_output(const Case *subject, ValueId id, const Inference *lanes,
                                   Arena *arena) {
    const Value *value = model_value(&subject->model, id);
    Declaration declared = {value->dtype, .container = value->container};
    bool all_known = true;
    bool one_rank = true;
    for (size_t lane = subject->states_profile ? 0 : FIRST_RUN_LANE; lane < subject->lanes.count;
         lane++) {
        const Fact *fact = &lanes[lane].facts[id];
        all_known &= fact->known;
        if (!fact->known)
            continue;
        if (!declared.has_shape)
            declared.shape = fact->tensor.shape;
        declared.has_shape = true;
        one_rank &= declared.shape.rank == fact->tensor.shape.rank;
        for (int axis = 0; one_rank && axis < declared.shape.rank; axis++)
            if (declared.shape.dims[axis] != fact->tensor.shape.dims[axis])
                declared.shape.dims[axis] = DYNAMIC_EXTENT;
    }
    for (int axis = 0; !all_known && axis < declared.shape.rank; axis++)
        declared.shape.dims[axis] = DYNAMIC_EXTENT;
    declared.has_shape &= one_rank && !value->container;
    return arena_copy(arena, &declared, sizeof declared);
}

/* Inference gives nothing for an If whose condition is computed and whose branches differ in
 * shape, but ONNX's checker wants a rank for every output. */
static void take_rank_from_branches(const Model *model, const Graph *graph, ValueId id,
                                    Declaration *declared) {
    LIST_EACH (node, graph->nodes) {
        for (size_t i = 0; op_has(node->op, TRAIT_BRANCHES) && i < node->outputs.count; i++) {
            const Declaration *first =
                model_value(model, node_branch(node, true)->outputs.items[i])->declared;
            const Declaration *second =
                model_value(model, node_branch(node, false)->outputs.items[i])->declared;
            if (node->outputs.items[i] != id || !first || !second || !first->has_shape ||
                !second->has_shape || first->shape.rank != second->shape.rank)
                continue;
            declared->has_shape = true;
            declared->shape.rank = first->shape.rank;
            for (int axis = 0; axis < first->shape.rank; axis++)
                declared->shape.dims[axis] = DYNAMIC_EXTENT;
        }
    }
}

static void declare_body_inputs(Case *subject, const Node *node, const Graph *body,
                                const Inference *lanes, Arena *arena) {
    for (size_t i = 0; i < body->inputs.count; i++) {
        Declaration *declared = declare_output(subject, body->inputs.items[i], lanes, arena);
        /* Runtimes read the rank of a Loop's iteration number and condition from these. */
        declared->has_shape |= op_has(node->op, TRAIT_ITERATES) && i < LOOP_OWN_INPUTS;
        model_value(&subject->model, body->inputs.items[i])->declared = declared;
    }
}

static void declare_outputs(Case *subject, const Graph *graph, const Inference *lanes,
                            Arena *arena) {
    LIST_EACH (node, graph->nodes) {
        LIST_EACH (attribute, node->attributes) {
            if (!attribute->graph)
                continue;
            declare_body_inputs(subject, node, attribute->graph, lanes, arena);
            declare_outputs(subject, attribute->graph, lanes, arena);
        }
    }
    LIST_EACH (id, graph->outputs) {
        if (model_value(&subject->model, *id)->declared)
            continue;
        Declaration *declared = declare_output(subject, *id, lanes, arena);
        if (!declared->has_shape)
            take_rank_from_branches(&subject->model, graph, *id, declared);
        model_value(&subject->model, *id)->declared = declared;
    }
}

/* A lane that fails leaves its outputs unknown; case_check is what reports it. */
static Inference *infer_lanes(const Case *subject, Arena *arena) {
    Inference *lanes = ARENA_NEW(arena, Inference, subject->lanes.count);
    Status *ignored = ARENA_NEW(arena, Status, 1);
    for (size_t lane = subject->states_profile ? 0 : FIRST_RUN_LANE; lane < subject->lanes.count;
         lane++)
        case_infer(subject, lane, arena, &lanes[lane], ignored);
    return lanes;
}

/* ONNX's inference cannot tell what a runtime's own operator gives, and some readers need to know.
 */
static void declare_vendor_results(Model *model, Arena *arena) {
    NodeSites sites = graph_all_nodes(&model->graph, arena);
    LIST_EACH (site, sites) {
        LIST_EACH (id, site->node->outputs) {
            Value *value = *id == NO_VALUE ? NULL : model_value(model, *id);
            if (value && !value->declared && op_has(site->node->op, TRAIT_VENDOR))
                value->declared =
                    arena_copy(arena, &(Declaration){value->dtype}, sizeof(Declaration));
        }
    }
}

void case_declare(Case *subject, Arena *arena) {
    Model *model = &subject->model;
    Symbols symbols = {0};
    const Declaration **inputs = ARENA_NEW(arena, const Declaration *, model->graph.inputs.count);
    for (size_t i = 0; i < model->graph.inputs.count; i++)
        inputs[i] = declare_input(subject, i, &symbols, arena);
    LIST_EACH (value, model->values)
        value->declared = NULL;
    for (size_t i = 0; i < model->graph.inputs.count; i++)
        model_value(model, model->graph.inputs.items[i])->declared = inputs[i];
    declare_outputs(subject, &model->graph, infer_lanes(subject, arena), arena);
    declare_vendor_results(model, arena);
}

void case_declare_missing(Case *subject, Arena *arena) {
    Model *model = &subject->model;
    Symbols symbols = {0};
    for (size_t i = 0; i < model->graph.inputs.count; i++) {
        const Declaration *declared = model_value(model, model->graph.inputs.items[i])->declared;
        for (int axis = 0; declared && axis < declared->shape.rank; axis++)
            if (declared->symbols[axis])
                LIST_PUSH(arena, symbols, ((Symbol){i, axis, declared->symbols[axis]}));
    }
    bool has_open_extents = false;
    for (size_t i = 0; i < model->graph.inputs.count; i++) {
        Value *input = model_value(model, model->graph.inputs.items[i]);
        bool is_given = input->declared != NULL;
        if (!is_given)
            input->declared = declare_input(subject, i, &symbols, arena);
        has_open_extents |= !input->declared->has_shape;
        for (int axis = 0; is_given && axis < input->declared->shape.rank; axis++)
            has_open_extents |=
                input->declared->shape.dims[axis] == DYNAMIC_EXTENT && !varies(subject, i, axis);
    }
    const Inference *lanes = infer_lanes(subject, arena);
    LIST_EACH (id, model->graph.outputs) {
        if (model_value(model, *id)->declared)
            continue;
        Declaration *declared = declare_output(subject, *id, lanes, arena);
        if (!declared->has_shape)
            take_rank_from_branches(model, &model->graph, *id, declared);
        /* The runs do not show which extents follow one that the model leaves open. */
        for (int axis = 0; has_open_extents && axis < declared->shape.rank; axis++)
            declared->shape.dims[axis] = DYNAMIC_EXTENT;
        model_value(model, *id)->declared = declared;
    }
}
