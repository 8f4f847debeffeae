#include "props/judge/partial.h"

#include "graph/check/case_check.h"
#include "graph/check/model_check.h"
#include "graph/edit/edit.h"
#include "graph/feed/feed.h"
#include "graph/ops.h"
#include "graph/profile.h"

static bool is_declared_whole(const Value *value) {
    Status ignored;
    const Declaration *declared = value->declared;
    return declared && declared->has_shape && !declared->container &&
           dtype_is_float(declared->dtype) && shape_check(&declared->shape, &ignored) &&
           shape_count(&declared->shape) < INT32_MAX;
}

/* A result that cannot be computed becomes an input, if the model says what it looks like. */
static bool stand_in(Case *part, ValueId id, Arena *arena) {
    Value *value = model_value(&part->model, id);
    Status ignored;
    if (!is_declared_whole(value) ||
        !arena_admit(arena, (size_t)shape_count(&value->declared->shape), sizeof(double), &ignored))
        return false;
    value->dtype = value->declared->dtype;
    Tensor tensor =
        tensor_random(arena, value->dtype, &value->declared->shape, -1, 1, (uint64_t)id);
    LIST_PUSH(arena, part->model.graph.inputs, id);
    LIST_EACH (lane, part->lanes)
        LIST_PUSH(arena, *lane, tensor);
    return true;
}

bool case_known_part(const Case *subject, Arena *arena, Case *part) {
    *part = case_fork(subject, arena);
    Graph *graph = &part->model.graph;
    Graph whole = *graph;
    bool *is_lost = ARENA_NEW(arena, bool, part->model.values.count);
    bool *is_read = ARENA_NEW(arena, bool, part->model.values.count);
    graph->nodes = (Graph){0}.nodes;
    graph->outputs = (ValueIds){0};
    LIST_EACH (node, whole.nodes) {
        ValueIds reads = node_reads(node, arena);
        bool stays = !node_is_foreign(node);
        LIST_EACH (id, reads)
            stays &= !is_lost[*id];
        LIST_EACH (id, reads)
            is_read[*id] |= stays;
        LIST_EACH (id, node->outputs)
            if (!stays && *id != NO_VALUE)
                is_lost[*id] = !stand_in(part, *id, arena);
        if (stays)
            LIST_PUSH(arena, graph->nodes, *node);
    }
    LIST_EACH (node, graph->nodes)
        LIST_EACH (id, node->outputs)
            if (*id != NO_VALUE && !op_has(node->op, TRAIT_LITERAL) &&
                (!is_read[*id] || value_ids_contain(&whole.outputs, *id)))
                LIST_PUSH(arena, graph->outputs, *id);
    Status ignored;
    part->model.has_foreign_ops = false;
    part->model.imports = (Imports){0};
    case_prune(part, arena);
    if (!model_check(&part->model, &ignored))
        return false;
    profile_span_runs(part, arena);
    case_declare(part, arena);
    return case_check(part, arena, &ignored);
}
