/* Node by node: each is judged on the target's own inputs to it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "graph/check/model_check.h"
#include "graph/ops.h"
#include "props/judge/pieces.h"

/* An alarm must hold with this many layers of producers taken in, since a runtime may merge a node
 * into the one before even while it shows the value between them. */
enum { CONFIRMING_LAYERS = 2 };

typedef struct {
    const Observation *observation;
    Precision precision;
    const Runner *runner;
    bool *taken; /* by node; scratch for cone_of */
    Arena *arena;
} NodeJudge;

static int compare_indices(const void *left, const void *right) {
    return (*(const size_t *)left > *(const size_t *)right) -
           (*(const size_t *)left < *(const size_t *)right);
}

/* A node with all that lies between it and seen values, and then `layers` more of producers. */
static NodeIndices cone_of(const NodeJudge *judge, size_t last, int layers, Arena *arena) {
    const Observation *observation = judge->observation;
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
                bool widens = i < earlier && !op_has(nodes[producer].op, TRAIT_LITERAL) &&
                              !node_is_foreign(&nodes[producer]);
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
 * same happens within a fused multiply-add, which is allowed for only after an alarm. */
static void judge_seen(const NodeJudge *judge, size_t last, int layers, Arena *arena,
                       Judgement *judgement) {
    Piece piece;
    Status status;
    *judgement = (Judgement){0};
    if (!case_cut(judge->observation, cone_of(judge, last, layers, arena), arena, &piece,
                  &status)) {
        judgement_set_failure(judgement, &status);
        return;
    }
    const Model *model = &piece.subject.model;
    for (size_t id = 0; layers == 0 && id < model->values.count; id++)
        piece.computed[id] &= dtype_info(model->values.items[id].dtype)->size == 2;
    judge_outputs(&piece.subject, piece.seen,
                  (ReferenceOptions){judge->precision, .rounded = piece.computed}, arena,
                  judgement);
    judgement->witness = arena_copy(arena, &piece.subject, sizeof piece.subject);
}

static void take_finding(Judgement *judgement, const Judgement *piece, const char *place) {
    Judgement whole = *judgement;
    *judgement = *piece;
    judgement->elements = whole.elements;
    judgement->tight = whole.tight;
    judgement->pieces = whole.pieces;
    snprintf(judgement->message, sizeof judgement->message, "%s: %.800s", place, piece->message);
    text_clean(judgement->message);
}

bool piece_fails_alone(const Observation *observation, NodeIndices nodes, const Runner *runner,
                       Arena *arena, Judgement *judgement) {
    Piece piece;
    Status ignored;
    Judgement alone;
    if (!case_cut(observation, nodes, arena, &piece, &ignored))
        return false;
    judge_end_to_end(&piece.subject, runner, arena, &alone);
    if (!verdict_is_finding(alone.verdict))
        return false;
    const Model *model = &observation->subject->model;
    Phrase last = node_label(model, &model->graph.nodes.items[nodes.items[nodes.count - 1]]);
    Phrase first = node_label(model, &model->graph.nodes.items[nodes.items[0]]);
    take_finding(
        judgement, &alone,
        nodes.count == 1
            ? phrase("at %s", last.text).text
            : phrase("in the %zu nodes from %s to %s", nodes.count, first.text, last.text).text);
    judgement->witness = arena_copy(arena, &piece.subject, sizeof piece.subject);
    return true;
}

/* Returns false if the alarm has an innocent cause, and then the wider judgement that excused it
 * takes its place. */
static bool confirm_alarm(const NodeJudge *judge, size_t index, Judgement *alarm,
                          Judgement *judgement) {
    Arena *arena = judge->arena;
    bool has_target = judge->runner->run != NULL;
    for (int layers = 0; has_target && layers <= CONFIRMING_LAYERS; layers++)
        if (piece_fails_alone(judge->observation, cone_of(judge, index, layers, arena),
                              judge->runner, arena, judgement))
            return true;
    for (int layers = CONFIRMING_LAYERS; layers >= 0; layers--) {
        judge_seen(judge, index, layers, arena, alarm);
        /* Taking in a long sum loosens the bounds so far that any error would be excused. */
        bool is_excused =
            alarm->verdict == VERDICT_PASS && (layers == 1 || 2 * alarm->tight > alarm->elements);
        bool is_open = has_target && layers == 1 && alarm->verdict == VERDICT_UNDECIDED;
        if (is_open || (is_excused && (alarm->tight > 0 || has_target)))
            return false;
    }
    const Model *model = &judge->observation->subject->model;
    Judgement whole = *judgement;
    take_finding(judgement, alarm,
                 phrase("at %s", node_label(model, &model->graph.nodes.items[index]).text).text);
    /* It fails only within the whole, which therefore is the repro. */
    if (has_target) {
        judgement->witness = NULL;
        judgement->is_within_whole = true;
        judgement->expected = NULL;
        judgement->actual = whole.actual;
    }
    return true;
}

static bool has_seen_result(const Observation *observation, const Node *node) {
    LIST_EACH (id, node->outputs)
        if (observation_has(observation, *id))
            return true;
    return false;
}

void pieces_note_unjudged(Pieces *pieces, const Node *node) {
    pieces->lacks_an_operator |= node_is_foreign(node);
    Phrase name = phrase(", %s,", node_op_name(node));
    if (!strstr(phrase(", %s,", pieces->unjudged.text).text, name.text))
        pieces->unjudged = phrase("%s%s%s", pieces->unjudged.text,
                                  *pieces->unjudged.text ? ", " : "", node_op_name(node));
    text_clean(pieces->unjudged.text);
}

/* An output is as tight as its own node, times the mean of all the nodes. */
static int64_t count_tight(const Observation *observation, const double *shares, double mean_share,
                           int64_t *elements) {
    double tight = 0;
    *elements = 0;
    LIST_EACH (id, observation->subject->model.graph.outputs) {
        int64_t producer = observation->producer[*id];
        for (size_t run = 0;
             observation_has(observation, *id) && run < case_run_count(observation->subject);
             run++) {
            int64_t count = tensor_count(&observation->seen[run][*id]);
            *elements += count;
            tight += (double)count * (producer == NO_NODE || observation->constant[*id]
                                          ? 1
                                          : shares[producer] * mean_share);
        }
    }
    return (int64_t)tight;
}

void judge_nodes(const Observation *observation, Precision precision, const Runner *runner,
                 Arena *arena, Judgement *judgement) {
    const Graph *graph = &observation->subject->model.graph;
    NodeJudge judge = {observation, precision, runner, ARENA_NEW(arena, bool, graph->nodes.count),
                       arena};
    double *shares = ARENA_NEW(arena, double, graph->nodes.count);
    double total_share = 0;
    Pieces *pieces = &judgement->pieces;
    for (size_t index = 0; index < graph->nodes.count; index++) {
        const Node *node = &graph->nodes.items[index];
        if (op_has(node->op, TRAIT_LITERAL) || !has_seen_result(observation, node))
            continue;
        progress_report(runner->progress, "node", index, graph->nodes.count);
        Arena scratch = {.limit = arena->limit};
        Judgement own;
        judge_seen(&judge, index, 0, &scratch, &own);
        arena_free(&scratch);
        pieces->nodes++;
        if (verdict_is_finding(own.verdict) && confirm_alarm(&judge, index, &own, judgement))
            return;
        if (own.verdict != VERDICT_PASS) {
            pieces_note_unjudged(pieces, node);
            continue;
        }
        shares[index] = own.elements > 0 ? (double)own.tight / (double)own.elements : 1;
        total_share += shares[index];
        pieces->judged++;
        pieces->tight += shares[index] > 0.5;
    }
    if (pieces->judged == 0)
        return;
    int64_t tight =
        count_tight(observation, shares, total_share / (double)pieces->nodes, &judgement->elements);
    if (judgement->verdict != VERDICT_PASS && tight == 0 && judgement->elements > 0 &&
        pieces->tight == 0)
        return;
    judgement->tight = tight > judgement->tight ? tight : judgement->tight;
    judgement->verdict = VERDICT_PASS;
    judgement->message[0] = '\0';
}
