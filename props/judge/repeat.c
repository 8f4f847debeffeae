#include "props/judge/repeat.h"

Repeats failure_repeat(const Case *subject, const Judgement *failure, const Runner *runner,
                       size_t memory_limit) {
    const int when_sure = 3;
    const int when_flaky = 20;
    Repeats repeats = {0};
    /* A hang costs a whole time-out each time. */
    bool is_slow = failure->verdict == VERDICT_TIMEOUT;
    while (repeats.attempts < (is_slow                                 ? 1
                               : repeats.reproduced < repeats.attempts ? when_flaky
                                                                       : when_sure)) {
        Arena arena = {.limit = memory_limit};
        Judgement again;
        if (!repeats_are_sure(repeats))
            runner_restart(runner);
        judge_run(subject, runner, &arena, &again);
        repeats.attempts++;
        /* Garbage breaks one property now and another next time. */
        repeats.reproduced += again.verdict == failure->verdict;
        arena_free(&arena);
    }
    return repeats;
}
