/* Decides when a second build pays, and spends it. */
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

bool judge_in_pieces(const Case *subject, const Runner *runner, Arena *arena, Judgement *judgement,
                     Status *status) {
    Case exposed = case_expose(subject, arena);
    TensorList *values;
    if (!runner_run(runner, &exposed, arena, &values, status))
        return false;
    Observation observation = observation_start(subject, arena);
    observation_add(&observation, &exposed.model.graph.outputs, values);
    Precision precision = runner->traits->precision;
    int64_t tight_end_to_end = judgement->tight;
    judge_nodes(&observation, precision, runner, arena, judgement);
    if (judgement->verdict != VERDICT_PASS)
        return true;
    if (!judgement->actual && !runner_run(runner, subject, arena, &judgement->actual, status)) {
        judgement_set_failure(judgement, status);
        return true;
    }
    /* The exposed case's outputs begin with the case's own. */
    double deviation =
        outputs_deviation(judgement->actual, values, case_run_count(subject), precision);
    if (deviation > 0)
        judge_windows(&observation, runner, arena, judgement);
    /* What was judged in pieces vouches only for outputs that came out near it. */
    if (deviation > 1)
        judgement->tight = tight_end_to_end;
    return true;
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
