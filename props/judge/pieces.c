#include "props/judge/pieces.h"

#include "graph/ops.h"
#include "props/deviation.h"

/* Past a batch, for its last windows; and before it, for the producers that confirm an alarm. */
enum { NODES_AFTER = 32, LAYERS_BEFORE = MERGED_LAYERS + 1 };

/* The size of each value, by ValueId, or 0 where shape inference does not tell. */
static size_t *infer_sizes(const Case *subject, Arena *arena) {
    size_t *sizes = ARENA_NEW(arena, size_t, subject->model.values.count);
    for (size_t lane = FIRST_RUN_LANE;
         !subject->model.has_foreign_ops && lane < subject->lanes.count; lane++) {
        Arena scratch = {0};
        Inference inference;
        Status ignored;
        case_infer(subject, lane, &scratch, &inference, &ignored);
        for (size_t id = 0; id < subject->model.values.count; id++)
            sizes[id] += inference.facts[id].known ? tensor_bytes(&inference.facts[id].tensor) : 0;
        arena_free(&scratch);
    }
    return sizes;
}

/* The target, its answer and our copy each hold a batch, and a node's balls come on top. */
static NodeRange next_batch(const Piecewise *piecewise, size_t first, const size_t *sizes,
                            size_t usual_size) {
    const size_t most_bytes = 256 << 20;
    size_t limit = piecewise->arena->limit;
    size_t room = limit > 0 && limit / 16 < most_bytes ? limit / 16 : most_bytes;
    const Graph *graph = &piecewise->observation.subject->model.graph;
    NodeRange batch = {first, first};
    for (size_t bytes = 0; batch.end < graph->nodes.count && bytes <= room; batch.end++)
        LIST_EACH (id, graph->nodes.items[batch.end].outputs)
            if (*id != NO_VALUE && !op_has(graph->nodes.items[batch.end].op, TRAIT_LITERAL))
                bytes += sizes[*id] > 0 ? sizes[*id] : usual_size;
    return batch;
}

static ValueIds values_to_expose(const Observation *observation, NodeRange range, Arena *arena) {
    const Graph *graph = &observation->subject->model.graph;
    Graph part = {.nodes = {graph->nodes.items + range.first, range.end - range.first}};
    ValueIds ids = graph_computed_values(&part, arena);
    bool *is_listed = ARENA_NEW(arena, bool, observation->subject->model.values.count);
    size_t done = 0;
    for (int layer = 0; range.first > 0 && layer < LAYERS_BEFORE; layer++) {
        for (size_t end = ids.count; done < end; done++) {
            LIST_EACH (id, observation->reads[observation->producer[ids.items[done]]]) {
                int64_t producer = observation->producer[*id];
                if (producer == NO_NODE || producer >= (int64_t)range.first || is_listed[*id] ||
                    op_has(graph->nodes.items[producer].op, TRAIT_LITERAL))
                    continue;
                is_listed[*id] = true;
                LIST_PUSH(arena, ids, *id);
            }
        }
    }
    return ids;
}

/* The exposed case's outputs begin with the case's own. The first batch's are kept. */
static double note_own_outputs(Piecewise *piecewise, const TensorList *plain,
                               const TensorList *values) {
    const Case *subject = piecewise->observation.subject;
    size_t runs = case_run_count(subject);
    if (!piecewise->exposed_outputs) {
        piecewise->exposed_outputs = ARENA_NEW(piecewise->arena, TensorList, runs);
        for (size_t run = 0; run < runs; run++)
            for (size_t i = 0; i < subject->model.graph.outputs.count; i++)
                LIST_PUSH(piecewise->arena, piecewise->exposed_outputs[run],
                          tensor_copy(piecewise->arena, &values[run].items[i]));
    }
    /* Two runs draw differently, so only the windows can show what fusion changes. */
    if (case_draws(subject))
        return INFINITY;
    double deviation = outputs_deviation(plain, values, runs, piecewise->precision);
    piecewise->deviation = fmax(piecewise->deviation, deviation);
    return deviation;
}

/* `usual_size` becomes the mean size of the batch's values. */
static bool judge_batch(Piecewise *piecewise, NodeRange batch, Arena *arena, size_t *usual_size,
                        Judgement *judgement, Status *status) {
    const Observation *observation = &piecewise->observation;
    const Case *subject = observation->subject;
    size_t nodes = subject->model.graph.nodes.count;
    NodeRange shown = {batch.first,
                       batch.end + NODES_AFTER < nodes ? batch.end + NODES_AFTER : nodes};
    ValueIds ids = values_to_expose(observation, shown, arena);
    Case exposed = case_expose_values(subject, &ids, arena);
    TensorList *values;
    size_t before = arena->used;
    if (!runner_run(piecewise->runner, &exposed, arena, &values, status))
        return false;
    *usual_size = (arena->used - before) / (ids.count + 1);
    piecewise->precision = piecewise->runner->traits->precision;
    observation_add(observation, &exposed.model.graph.outputs, values);
    if (!judge_nodes(piecewise, batch, judgement))
        return true;
    if (!judgement->actual &&
        !runner_run(piecewise->runner, subject, piecewise->arena, &judgement->actual, status)) {
        judgement_set_failure(judgement, status);
        judgement->actual = NULL;
        return true;
    }
    if (note_own_outputs(piecewise, judgement->actual, values) > 0 &&
        !judge_windows(piecewise, batch, shown.end, judgement))
        return true;
    observation_forget(observation, &ids);
    observation_add(observation, &subject->model.graph.outputs, piecewise->exposed_outputs);
    return true;
}

bool judge_in_pieces(Piecewise *piecewise, Judgement *judgement, Status *status) {
    const Case *subject = piecewise->observation.subject;
    const size_t *sizes = infer_sizes(subject, piecewise->arena);
    size_t usual_size = 1 << 16;
    Judgement own = {
        .actual = judgement->actual, .elements = judgement->elements, .tight = judgement->tight};
    for (NodeRange batch = {0};
         batch.end < subject->model.graph.nodes.count && own.verdict == VERDICT_PASS;) {
        batch = next_batch(piecewise, batch.end, sizes, usual_size);
        Arena arena = {.limit = piecewise->arena->limit};
        bool ran = judge_batch(piecewise, batch, &arena, &usual_size, &own, status);
        /* A finding's witness is made of the batch's values. */
        if (verdict_is_finding(own.verdict))
            arena_adopt(piecewise->arena, &arena);
        arena_free(&arena);
        if (!ran)
            return false;
    }
    if (own.verdict != VERDICT_PASS) {
        *judgement = own;
        judgement->pieces = piecewise->counts;
    } else {
        judgement->actual = own.actual;
        piecewise_conclude(piecewise, judgement);
    }
    return true;
}
