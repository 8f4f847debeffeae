#include "props/judge/judge.h"

#include <stdio.h>

#include "graph/check/model_check.h"
#include "props/judge/partial.h"
#include "props/judge/pieces.h"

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

/* A wrong output says little of where in a large model the error arose. */
static void find_the_node(const Case *subject, const Runner *runner, Arena *arena,
                          Judgement *judgement) {
    Judgement pieces = {
        .elements = judgement->elements, .tight = judgement->tight, .actual = judgement->actual};
    Status ignored;
    if (judge_in_pieces(subject, runner, arena, &pieces, &ignored) &&
        verdict_is_finding(pieces.verdict) &&
        (pieces.witness || pieces.verdict == judgement->verdict))
        *judgement = pieces;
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
    Status status;
    if (!judge_in_pieces(subject, runner, arena, judgement, &status) &&
        (status.code == STATUS_MISSING || status.code == STATUS_IO)) {
        judgement_set_failure(judgement, &status);
        judgement->target_loss = status.code;
    } else if (judgement->verdict == VERDICT_UNSUPPORTED) {
        judge_known_part(subject, runner, &unsupported, arena, judgement);
    }
}

void judge_run(const Case *subject, const Runner *runner, Arena *arena, Judgement *judgement) {
    const size_t most_nodes_to_read = 16;
    Status status;
    if (subject->model.has_foreign_ops) {
        judge_partly(subject, runner, arena, judgement);
    } else {
        judge_end_to_end(subject, runner, arena, judgement);
        bool has_wrong_values =
            judgement->verdict == VERDICT_WRONG || judgement->verdict == VERDICT_UNSTABLE;
        if (has_wrong_values && graph_node_count(&subject->model.graph) > most_nodes_to_read)
            find_the_node(subject, runner, arena, judgement);
        else if (is_worth_a_second_build(subject, runner, judgement) &&
                 !judge_in_pieces(subject, runner, arena, judgement, &status) &&
                 judgement->actual && status.code != STATUS_UNSUPPORTED)
            judge_exposed(subject, runner, arena, judgement);
    }
    if (!verdict_is_finding(judgement->verdict) || judgement->expected)
        return;
    if (subject->model.has_foreign_ops ||
        !reference_outputs(subject, arena, &judgement->expected, &status))
        judgement->expected = ARENA_NEW(arena, TensorList, case_run_count(subject));
    if (!judgement->actual)
        judgement->actual = ARENA_NEW(arena, TensorList, case_run_count(subject));
}
