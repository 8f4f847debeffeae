#include "props/judge/judge.h"

#include <stdio.h>

#include "graph/check/model_check.h"
#include "props/compare/rewriter.h"
#include "props/judge/deep.h"
#include "props/judge/partial.h"

static bool is_worth_a_second_build(const Case *subject, const Runner *runner,
                                    const Judgement *judgement) {
    const double enough_when_quick = 0.75;
    if (subject->model.graph.nodes.count < 2)
        return false;
    /* Where a shape or an index is open, the target has not been run. */
    if (judgement->verdict == VERDICT_UNDECIDED)
        return judgement->elements > 0 || !runner->options.quick;
    return judgement->verdict == VERDICT_PASS &&
           (double)judgement->tight <
               (double)judgement->elements * (runner->options.quick ? enough_when_quick : 1);
}

/* The same model with more outputs is as valid, so a failure on it is a finding too. */
static void judge_exposed(const Case *subject, const Runner *runner, Arena *arena,
                          Judgement *judgement) {
    Case exposed = case_expose(subject, arena);
    Judgement own;
    judge_end_to_end(&exposed, runner, arena, &own);
    if (!verdict_is_finding(own.verdict))
        return;
    *judgement = own;
    judgement->witness = arena_copy(arena, &exposed, sizeof exposed);
}

/* A wrong output says little of where in a model the error arose. */
static void find_the_node(const Case *subject, const Runner *runner, Arena *arena,
                          Judgement *judgement) {
    Judgement pieces = {
        .elements = judgement->elements, .tight = judgement->tight, .actual = judgement->actual};
    Piecewise piecewise = piecewise_start(subject, runner, judgement->precision, arena);
    Status ignored;
    if (judge_in_pieces(&piecewise, &pieces, &ignored) && verdict_is_finding(pieces.verdict) &&
        (pieces.witness || pieces.verdict == judgement->verdict))
        *judgement = pieces;
}

/* `scatters` is NULL unless the exact runs are at hand. */
static void judge_loose(const Case *subject, const Runner *runner, Scatter *scatters, Arena *arena,
                        Judgement *judgement) {
    bool is_mostly_loose = judgement_is_loose(judgement);
    Piecewise piecewise = piecewise_start(subject, runner, runner->traits->precision, arena);
    Status status;
    bool has_pieces = judge_in_pieces(&piecewise, judgement, &status);
    if (!has_pieces && judgement->actual && status.code != STATUS_UNSUPPORTED)
        judge_exposed(subject, runner, arena, judgement);
    if (verdict_is_finding(judgement->verdict) || !judgement->actual)
        return;
    bool has_strayed = has_pieces && piecewise.deviation > 1;
    if (!scatters && (has_strayed || (is_mostly_loose && !runner->options.quick)))
        scatters = scatters_start(subject, piecewise.precision, runner->progress, arena, &status);
    if (scatters)
        judge_by_scatter(scatters, has_pieces ? &piecewise : NULL, judgement);
    else if (has_strayed)
        judge_by_other_builds(&piecewise, judgement);
}

/* The reference goes first, so that a target is never blamed for a case that has no answer. */
static void judge_large(const Case *subject, const Runner *runner, Arena *arena,
                        Judgement *judgement) {
    Status status;
    *judgement = (Judgement){VERDICT_UNDECIDED};
    Scatter *scatters =
        scatters_start(subject, runner->traits->precision, runner->progress, arena, &status);
    if (!scatters)
        judgement_set_failure(judgement, &status);
    if (judgement->verdict != VERDICT_UNDECIDED)
        return;
    if (scatters && !runner_run(runner, subject, arena, &judgement->actual, &status)) {
        judgement_set_target_failure(judgement, subject, &status);
        return;
    }
    /* A worker may tell its precision only with its first answer. */
    if (scatters && scatters->precision != runner->traits->precision)
        scatters =
            scatters_start(subject, runner->traits->precision, runner->progress, arena, &status);
    judge_loose(subject, runner, scatters, arena, judgement);
}

static void judge_known_part(const Case *subject, const Runner *runner, const Status *unsupported,
                             Arena *arena, Judgement *judgement) {
    Case part;
    Judgement own = {VERDICT_UNSUPPORTED};
    if (case_known_part(subject, arena, &part))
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
    judgement_set_failure(judgement, unsupported);
    if (own.verdict == VERDICT_PASS)
        snprintf(
            judgement->message, sizeof judgement->message,
            "%.800s; the %zu nodes that can run without it pass, with %ld of %ld elements tight",
            unsupported->message, graph_node_count(&part.model.graph), (long)own.tight,
            (long)own.elements);
}

/* Runs a case with its intermediates exposed, and judges the nodes that we know. If the target
 * cannot run it either, those nodes run as a case of their own, and a pass is `unsupported`. */
static void judge_partly(const Case *subject, const Runner *runner, Arena *arena,
                         Judgement *judgement) {
    Status unsupported;
    Model model = subject->model;
    model_check(&model, &unsupported);
    /* With no operator's rules to hold it to, nothing says that a refusal is the target's fault. */
    *judgement = (Judgement){VERDICT_UNSUPPORTED};
    Piecewise piecewise = piecewise_start(subject, runner, runner->traits->precision, arena);
    Status status;
    bool has_pieces = judge_in_pieces(&piecewise, judgement, &status);
    if (has_pieces && piecewise.exposed_outputs && !verdict_is_finding(judgement->verdict))
        judge_by_other_builds(&piecewise, judgement);
    if (!has_pieces && (status.code == STATUS_MISSING || status.code == STATUS_IO))
        judgement_set_target_failure(judgement, subject, &status);
    else if (judgement->verdict == VERDICT_UNSUPPORTED)
        judge_known_part(subject, runner, &unsupported, arena, judgement);
}

static void judge_small(const Case *subject, const Runner *runner, Arena *arena,
                        Judgement *judgement) {
    const size_t most_nodes_to_read = 16;
    judge_end_to_end(subject, runner, arena, judgement);
    bool has_wrong_values =
        judgement->verdict == VERDICT_WRONG || judgement->verdict == VERDICT_UNSTABLE;
    const Graph *graph = &subject->model.graph;
    bool has_names = graph->nodes.count > 0 && graph->nodes.items[graph->nodes.count - 1].name;
    if (has_wrong_values && (has_names || graph_node_count(graph) > most_nodes_to_read))
        find_the_node(subject, runner, arena, judgement);
    else if (is_worth_a_second_build(subject, runner, judgement))
        judge_loose(subject, runner, NULL, arena, judgement);
}

static TensorList *expected_outputs(const Case *subject, Arena *arena) {
    TensorList *expected = ARENA_NEW(arena, TensorList, case_run_count(subject));
    Status ignored;
    if (case_is_large(subject)) {
        const Scatter *scatters = scatters_start(subject, PRECISION_FULL, NULL, arena, &ignored);
        if (scatters)
            expected = scatters_values(scatters, arena);
    } else if (!subject->model.has_foreign_ops) {
        reference_outputs(subject, arena, &expected, &ignored);
    }
    return expected;
}

void judge_run(const Case *subject, const Runner *runner, Arena *arena, Judgement *judgement) {
    if (runner->rewrite)
        judge_rewriter(subject, runner, arena, judgement);
    else if (subject->model.has_foreign_ops)
        judge_partly(subject, runner, arena, judgement);
    else if (case_is_large(subject))
        judge_large(subject, runner, arena, judgement);
    else
        judge_small(subject, runner, arena, judgement);
    if (!verdict_is_finding(judgement->verdict) || judgement->expected)
        return;
    judgement->expected = expected_outputs(subject, arena);
    if (!judgement->actual)
        judgement->actual = ARENA_NEW(arena, TensorList, case_run_count(subject));
}

void judge_plainly(const Case *subject, const Runner *runner, Arena *arena, Judgement *judgement) {
    (runner->rewrite ? judge_run : judge_end_to_end)(subject, runner, arena, judgement);
}
