#include "fuzz/campaign/spoiler.h"

#include <string.h>

void suspects_add(Suspects *suspects, uint64_t number) {
    memmove(suspects->numbers + 1, suspects->numbers, (MOST_SUSPECTS - 1) * sizeof number);
    suspects->numbers[0] = number;
    suspects->count += suspects->count < MOST_SUSPECTS;
}

static void repeat_runs(Case *subject, Arena *arena) {
    const size_t fewest_runs = 8;
    size_t runs = case_run_count(subject);
    for (size_t run = 0; run < runs || case_run_count(subject) < fewest_runs; run++) {
        TensorList again = *case_run(subject, run);
        LIST_PUSH(arena, subject->lanes, again);
    }
}

static bool crashes_alone(const Job *job, const Case *subject, Arena *arena, Judgement *judgement) {
    runner_restart(&job->runner);
    judge_run(subject, &job->runner, arena, judgement);
    return judgement->verdict == VERDICT_CRASH;
}

void blame_spoiler(const Job *job, const Suspects *suspects, Arena *arena, Failure *failure) {
    Judgement *judgement = ARENA_NEW(arena, Judgement, 1);
    Case *suspect = ARENA_NEW(arena, Case, 1);
    if (failure->judgement->verdict != VERDICT_CRASH ||
        crashes_alone(job, failure->subject, arena, judgement))
        return;
    for (size_t i = 0; i < suspects->count; i++) {
        Tape tape = tape_from_seed(job->campaign->seed, suspects->numbers[i]);
        Status ignored;
        /* As when it first ran, the limit must not steer generation. */
        arena->limit = 0;
        if (!generate_case(&job->state->generator, &tape, arena, suspect, &ignored))
            continue;
        arena->limit = job->campaign->memory_limit;
        repeat_runs(suspect, arena);
        if (crashes_alone(job, suspect, arena, judgement)) {
            *failure = (Failure){suspect, judgement, suspects->numbers[i], failure->seconds};
            return;
        }
    }
}
