#include "props/judge/partial.h"

#include <stdio.h>
#include <string.h>

#include "graph/edit/edit.h"
#include "graph/feed/feed.h"
#include "graph/model_check.h"
#include "graph/profile.h"
#include "props/judge/pieces.h"

static bool is_declared_whole(const Value *value) {
    Status ignored;
    const Declaration *declared = value->declared;
    return declared && declared->has_shape && dtype_is_float(declared->dtype) &&
           shape_check(&declared->shape, &ignored) && shape_count(&declared->shape) < INT32_MAX;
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

static bool known_part(const Case *subject, Arena *arena, Case *part) {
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
            if (*id != NO_VALUE && node->op != OP_CONSTANT &&
                (!is_read[*id] || value_ids_contain(&whole.outputs, *id)))
                LIST_PUSH(arena, graph->outputs, *id);
    Status ignored;
    part->model.has_foreign_ops = false;
    part->model.other_opsets = (Bytes){0};
    if (!model_check(&part->model, &ignored))
        return false;
    case_prune(part, arena);
    profile_span_runs(part, arena);
    case_declare(part, arena);
    return case_check(part, arena, &ignored);
}

static void judge_known_part(const Case *subject, const Runner *runner, const Status *lack,
                             Arena *arena, Judgement *judgement) {
    Case part;
    Judgement own = {VERDICT_UNSUPPORTED};
    if (known_part(subject, arena, &part))
        judge_run(&part, runner, arena, &own);
    if (verdict_is_finding(own.verdict)) {
        *judgement = own;
        if (!own.witness)
            judgement->witness = arena_copy(arena, &part, sizeof part);
        LIST_EACH (node, subject->model.graph.nodes)
            if (node_is_foreign(node))
                pieces_note_unjudged(&judgement->pieces, node);
        return;
    }
    judgement_set_failure(judgement, lack);
    if (own.verdict == VERDICT_PASS)
        snprintf(
            judgement->message, sizeof judgement->message,
            "%.800s; the %zu nodes that can run without it pass, with %ld of %ld elements tight",
            lack->message, graph_node_count(&part.model.graph), (long)own.tight,
            (long)own.elements);
}

void judge_partly(const Case *subject, const Runner *runner, Arena *arena, Judgement *judgement) {
    Status lack;
    Model model = subject->model;
    model_check(&model, &lack);
    /* With no operator's rules to hold it to, nothing says that a refusal is the target's fault. */
    *judgement = (Judgement){VERDICT_UNSUPPORTED};
    Status status;
    if (!judge_in_pieces(subject, runner, arena, judgement, &status) &&
        (status.code == STATUS_MISSING || status.code == STATUS_IO)) {
        judgement_set_failure(judgement, &status);
        judgement->target_loss = status.code;
    } else if (judgement->verdict == VERDICT_UNSUPPORTED) {
        judge_known_part(subject, runner, &lack, arena, judgement);
    }
}
