#include "props/judge/pieces.h"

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
