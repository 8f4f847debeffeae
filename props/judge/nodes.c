/* Node by node: each is judged on the target's own inputs to it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "graph/check/model_check.h"
#include "graph/ops.h"
#include "props/judge/pieces.h"

static int compare_indices(const void *left, const void *right) {
    return (*(const size_t *)left > *(const size_t *)right) -
           (*(const size_t *)left < *(const size_t *)right);
}

/* A node with all that lies between it and seen values, and then `layers` more of producers. */
static NodeIndices cone_of(const Piecewise *judge, size_t last, int layers, Arena *arena) {
    const Observation *observation = &judge->observation;
    const Node *nodes = observation->subject->model.graph.nodes.items;
    NodeIndices cone = {0};
    LIST_PUSH(arena, cone, last);
    for (int layer = 0; layer <= layers; layer++) {
        size_t earlier = layer > 0 ? cone.count : 0;
        for (size_t i = 0; i < cone.count; i++) {
            LIST_EACH (id, observation->reads[cone.items[i]]) {
                int64_t producer = observation->producer[*id];
                if (producer == NO_NODE || judge->taken[producer])
                    continue;
                bool widens = i < earlier &&
                              !op_has(nodes[producer].op, TRAIT_LITERAL | TRAIT_RANDOM) &&
                              !node_is_foreign(&nodes[producer]) &&
                              (layers <= CONFIRMING_LAYERS ||
                               !observation_reads_weights(observation, (size_t)producer));
                if (!widens && observation_has(observation, *id))
                    continue;
                judge->taken[producer] = true;
                LIST_PUSH(arena, cone, (size_t)producer);
            }
        }
    }
    LIST_EACH (index, cone)
        judge->taken[*index] = false;
    qsort(cone.items, cone.count, sizeof *cone.items, compare_indices);
    return cone;
}

/* A runtime may show a 16-bit value and go on with the float32 that it came from. In float32 the
 * same happens within a fused multiply-add. Values of up to `rounded_size` bytes are allowed that.
 */
static void judge_seen(const Piecewise *judge, size_t last, int layers, size_t rounded_size,
                       Arena *arena, Judgement *judgement) {
    Piece piece;
    Status status;
    *judgement = (Judgement){0};
    if (!case_cut(&judge->observation, cone_of(judge, last, layers, arena), arena, &piece,
                  &status)) {
        judgement_set_failure(judgement, &status);
        return;
    }
    const Model *model = &piece.subject.model;
    for (size_t id = 0; id < model->values.count; id++)
        piece.computed[id] &= dtype_in(model->values.items[id].dtype, DTYPES_FLOAT) &&
                              dtype_info(model->values.items[id].dtype)->size <= rounded_size;
    judge_outputs(&piece.subject, piece.seen,
                  (ReferenceOptions){judge->precision, .rounded = piece.computed}, arena,
                  judgement);
    judgement->witness = arena_copy(arena, &piece.subject, sizeof piece.subject);
}

static bool is_mostly_tight(const Judgement *judgement) {
    return judgement->verdict == VERDICT_PASS && !judgement_is_loose(judgement);
}

/* That allowance leaves a test of a 16-bit mask for 0 open, so a pass without it counts too. */
static Judgement judge_alone(const Piecewise *judge, size_t index) {
    Arena scratch = {.limit = judge->arena->limit};
    Judgement own;
    judge_seen(judge, index, 0, sizeof(uint16_t), &scratch, &own);
    arena_free(&scratch);
    if (verdict_is_finding(own.verdict) || is_mostly_tight(&own) || own.decided == own.elements)
        return own;
    Judgement strict;
    judge_seen(judge, index, 0, 0, &scratch, &strict);
    arena_free(&scratch);
    return strict.verdict == VERDICT_PASS ? strict : own;
}

static void take_finding(Judgement *judgement, const Judgement *piece, const char *place) {
    Judgement whole = *judgement;
    *judgement = *piece;
    judgement->elements = whole.elements;
    judgement->tight = whole.tight;
    snprintf(judgement->message, sizeof judgement->message, "%s: %.800s", place, piece->message);
    text_clean(judgement->message);
}

static void take_at_node(const Piecewise *judge, size_t index, const Judgement *alarm,
                         Judgement *judgement) {
    const Model *model = &judge->observation.subject->model;
    take_finding(judgement, alarm,
                 phrase("at %s", node_label(model, &model->graph.nodes.items[index]).text).text);
    judgement_note_node(judgement, &model->graph.nodes.items[index]);
}

bool piece_fails_alone(const Piecewise *piecewise, NodeIndices nodes, Arena *arena,
                       Judgement *judgement) {
    Piece piece;
    Status ignored;
    Judgement alone;
    if (!case_cut(&piecewise->observation, nodes, arena, &piece, &ignored))
        return false;
    judge_end_to_end(&piece.subject, piecewise->runner, arena, &alone);
    if (!verdict_is_finding(alone.verdict))
        return false;
    const Model *model = &piecewise->observation.subject->model;
    const Node *first = &model->graph.nodes.items[nodes.items[0]];
    const Node *last = &model->graph.nodes.items[nodes.items[nodes.count - 1]];
    char place[3 * sizeof(Phrase)];
    if (first == last)
        snprintf(place, sizeof place, "at %s", node_label(model, last).text);
    else
        snprintf(place, sizeof place, "in the %zu nodes from %s to %s", nodes.count,
                 node_label(model, first).text, node_label(model, last).text);
    take_finding(judgement, &alone, place);
    judgement_note_node(judgement, last);
    LIST_EACH (index, nodes)
        judgement_note_node(judgement, &model->graph.nodes.items[*index]);
    judgement->witness = arena_copy(arena, &piece.subject, sizeof piece.subject);
    return true;
}

typedef enum { ALARM_CONFIRMED, ALARM_CLEARED, ALARM_UNSETTLED } AlarmOutcome;

/* Taking in a long sum loosens the bounds so far that any error would be excused. */
static AlarmOutcome weigh_excuse(const Piecewise *judge, const Judgement *wider, int layers) {
    bool has_target = judge->runner->run != NULL;
    bool is_all_decided = wider->verdict == VERDICT_PASS && wider->decided == wider->elements;
    if (is_all_decided &&
        (is_mostly_tight(wider) || (layers == 1 && (wider->tight > 0 || has_target))))
        return ALARM_CLEARED;
    return !is_all_decided && !verdict_is_finding(wider->verdict) && layers <= (has_target ? 1 : 0)
               ? ALARM_UNSETTLED
               : ALARM_CONFIRMED;
}

static AlarmOutcome try_alarm(const Piecewise *judge, size_t index, Judgement *judgement) {
    Arena *arena = judge->arena;
    bool has_target = judge->runner->run != NULL;
    Judgement alarm;
    for (int layers = 0; has_target && layers <= CONFIRMING_LAYERS; layers++) {
        Arena scratch = {.limit = arena->limit};
        bool fails =
            piece_fails_alone(judge, cone_of(judge, index, layers, &scratch), &scratch, judgement);
        if (fails)
            arena_adopt(arena, &scratch);
        arena_free(&scratch);
        if (fails)
            return ALARM_CONFIRMED;
    }
    for (int layers = MERGED_LAYERS; layers >= 0; layers--) {
        Arena scratch = {.limit = arena->limit};
        judge_seen(judge, index, layers, SIZE_MAX, &scratch, &alarm);
        arena_free(&scratch);
        AlarmOutcome outcome = weigh_excuse(judge, &alarm, layers);
        if (outcome != ALARM_CONFIRMED)
            return outcome;
    }
    judge_seen(judge, index, 0, SIZE_MAX, arena, &alarm);
    if (!verdict_is_finding(alarm.verdict))
        return ALARM_CLEARED;
    TensorList *actual = judgement->actual;
    take_at_node(judge, index, &alarm, judgement);
    /* It fails only within the whole, which therefore is the repro. */
    if (has_target) {
        judgement->witness = NULL;
        judgement->is_within_whole = true;
        judgement->expected = NULL;
        judgement->actual = actual;
    }
    return ALARM_CONFIRMED;
}

/* Returns false if the alarm is confirmed. */
static bool settle_alarm(Piecewise *judge, size_t index, const Judgement *alarm,
                         Judgement *judgement) {
    AlarmOutcome outcome = try_alarm(judge, index, judgement);
    judge->counts.has_failed_node = outcome == ALARM_CONFIRMED;
    judge->counts.judged += outcome == ALARM_CLEARED;
    if (outcome == ALARM_CLEARED)
        pieces_note_excused(&judge->counts,
                            &judge->observation.subject->model.graph.nodes.items[index]);
    if (outcome == ALARM_UNSETTLED && judge->alarm.verdict == VERDICT_PASS) {
        take_at_node(judge, index, alarm, &judge->alarm);
        judgement_add_to_message(&judge->alarm, "; that could be neither confirmed nor cleared");
        judge->alarm.verdict = VERDICT_UNDECIDED;
    }
    return outcome != ALARM_CONFIRMED;
}

static bool has_seen_result(const Observation *observation, const Node *node) {
    LIST_EACH (id, node->outputs)
        if (observation_has(observation, *id))
            return true;
    return false;
}

Piecewise piecewise_start(const Case *subject, const Runner *runner, Precision precision,
                          Arena *arena) {
    size_t nodes = subject->model.graph.nodes.count;
    return (Piecewise){observation_start(subject, arena),
                       runner,
                       precision,
                       arena,
                       .shares = ARENA_NEW(arena, double, nodes),
                       .doubted = ARENA_NEW(arena, bool, nodes),
                       .taken = ARENA_NEW(arena, bool, nodes)};
}

bool judge_nodes(Piecewise *piecewise, NodeRange range, Judgement *judgement) {
    const Graph *graph = &piecewise->observation.subject->model.graph;
    Pieces *counts = &piecewise->counts;
    for (size_t index = range.first; index < range.end; index++) {
        const Node *node = &graph->nodes.items[index];
        if (op_has(node->op, TRAIT_LITERAL) || !has_seen_result(&piecewise->observation, node))
            continue;
        progress_report(piecewise->runner->progress, "node", index, graph->nodes.count);
        Judgement own = judge_alone(piecewise, index);
        counts->nodes++;
        piecewise->doubted[index] = own.verdict != VERDICT_PASS;
        if (verdict_is_finding(own.verdict)) {
            if (!settle_alarm(piecewise, index, &own, judgement))
                return false;
        } else if (own.verdict != VERDICT_PASS) {
            pieces_note_unjudged(counts, node);
        } else {
            piecewise->shares[index] =
                own.elements > 0 ? (double)own.tight / (double)own.elements : 1;
            counts->judged++;
            counts->tight += piecewise->shares[index] > 0.5;
        }
        if (own.error > piecewise->roughest_error) {
            piecewise->roughest = node;
            piecewise->roughest_error = own.error;
        }
    }
    return true;
}

bool *piecewise_doubts(const Piecewise *piecewise) {
    const Model *model = &piecewise->observation.subject->model;
    bool *doubts = ARENA_NEW(piecewise->arena, bool, model->values.count);
    for (size_t index = 0; index < model->graph.nodes.count; index++) {
        const Node *node = &model->graph.nodes.items[index];
        bool is_doubted = piecewise->doubted[index];
        LIST_EACH (id, piecewise->observation.reads[index])
            is_doubted |= doubts[*id] && !op_has(node->op, TRAIT_READS_SHAPE);
        LIST_EACH (id, node->outputs)
            if (*id != NO_VALUE)
                doubts[*id] = is_doubted;
    }
    return doubts;
}

/* An output is as tight as its own node, times the mean of all the nodes that passed. */
static int64_t count_tight(const Piecewise *piecewise, int64_t *elements) {
    const Observation *observation = &piecewise->observation;
    const Graph *graph = &observation->subject->model.graph;
    double mean_share = 0;
    for (size_t index = 0; index < graph->nodes.count; index++)
        mean_share += piecewise->shares[index] / (double)piecewise->counts.judged;
    const bool *doubts = piecewise_doubts(piecewise);
    double tight = 0;
    *elements = 0;
    LIST_EACH (id, graph->outputs) {
        int64_t producer = observation->producer[*id];
        double share = doubts[*id] ? 0
                       : producer == NO_NODE || observation->constant[*id]
                           ? 1
                           : piecewise->shares[producer] * mean_share;
        for (size_t run = 0;
             observation_has(observation, *id) && run < case_run_count(observation->subject);
             run++) {
            int64_t count = tensor_count(&observation->seen[run][*id]);
            *elements += count;
            tight += (double)count * share;
        }
    }
    return llround(floor(tight + 1e-6));
}

void piecewise_conclude(const Piecewise *piecewise, Judgement *judgement) {
    judgement->pieces = piecewise->counts;
    int64_t tight = piecewise->counts.judged > 0 ? count_tight(piecewise, &judgement->elements) : 0;
    if (piecewise->alarm.verdict != VERDICT_PASS) {
        judgement->verdict = VERDICT_UNDECIDED;
        judgement->nodes = piecewise->alarm.nodes;
        memcpy(judgement->message, piecewise->alarm.message, sizeof judgement->message);
        return;
    }
    if (piecewise->counts.judged == 0 ||
        (tight == 0 && judgement->elements > 0 && piecewise->counts.tight == 0))
        return;
    /* What was judged in pieces vouches only for outputs that came out near it. */
    if (piecewise->deviation <= 1 && tight > judgement->tight)
        judgement->tight = tight;
    judgement->verdict = VERDICT_PASS;
    judgement->message[0] = '\0';
}
