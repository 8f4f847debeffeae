/* Decides when a second build pays, and spends it. */
#include "props/pieces.h"

static bool is_worth_a_second_build(const Case *subject, const Runner *runner,
                                    const Judgement *judgement) {
    const double enough_when_quick = 0.75;
    if (subject->model.graph.nodes.count < 2)
        return false;
    /* The target is not run where a shape or an index is open: it might rightly fail. */
    if (judgement->verdict == VERDICT_UNDECIDED)
        return judgement->elements > 0 || !runner->options.quick;
    return judgement->verdict == VERDICT_PASS &&
           (double)judgement->tight <
               (double)judgement->elements * (runner->options.quick ? enough_when_quick : 1);
}

static void judge_in_pieces(const Case *subject, const Runner *runner, Arena *arena,
                            Judgement *judgement) {
    Case exposed = case_expose(subject, arena);
    TensorList *values;
    Status status;
    bool was_run = judgement->elements > 0;
    if (!runner_run(runner, &exposed, arena, &values, &status)) {
        Judgement own;
        if (!was_run || status.code == STATUS_UNSUPPORTED)
            return;
        judge_end_to_end(&exposed, runner, arena, &own);
        if (!verdict_is_finding(own.verdict))
            return;
        *judgement = own;
        judgement->witness = arena_copy(arena, &exposed, sizeof exposed);
        return;
    }
    Observation observation = observation_start(subject, arena);
    observation_add(&observation, &exposed.model.graph.outputs, values);
    Precision precision = runner->traits->precision;
    int64_t tight_end_to_end = judgement->tight;
    judge_nodes(&observation, precision, runner, arena, judgement);
    if (judgement->verdict != VERDICT_PASS)
        return;
    if (!was_run && !runner_run(runner, subject, arena, &judgement->actual, &status)) {
        judgement_set_failure(judgement, &status);
        return;
    }
    /* The exposed case's outputs begin with the case's own. */
    double deviation =
        outputs_deviation(judgement->actual, values, case_run_count(subject), precision);
    if (deviation > 0)
        judge_windows(&observation, runner, arena, judgement);
    /* What was judged in pieces vouches only for outputs that came out near it. */
    if (deviation > 1)
        judgement->tight = tight_end_to_end;
}

void judge_run(const Case *subject, const Runner *runner, Arena *arena, Judgement *judgement) {
    judge_end_to_end(subject, runner, arena, judgement);
    if (!is_worth_a_second_build(subject, runner, judgement))
        return;
    judge_in_pieces(subject, runner, arena, judgement);
    Status ignored;
    if (verdict_is_finding(judgement->verdict) && !judgement->expected &&
        !reference_outputs(subject, arena, &judgement->expected, &ignored))
        judgement->expected = ARENA_NEW(arena, TensorList, case_run_count(subject));
}
