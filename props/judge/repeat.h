/* Running a failure again, to tell a sure one from a flaky one. */
#pragma once
#include "props/judge/judge.h"

typedef struct {
    int attempts;
    int reproduced;
} Repeats;

/* Runs a case a few times more, and many more if it proves flaky. */
Repeats failure_repeat(const Case *subject, const Judgement *failure, const Runner *runner,
                       size_t memory_limit);

/* Whether the failure came every time, so that one pass of a variant means something. */
static inline bool repeats_are_sure(Repeats repeats) {
    return repeats.reproduced == repeats.attempts;
}
