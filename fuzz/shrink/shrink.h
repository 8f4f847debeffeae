/* Makes a failing case as small as it can be while it fails the same way. */
#pragma once

#include "props/judge/repeat.h"

typedef struct {
    Arena arena; /* holds the rest; the caller frees it */
    Case subject;
    Judgement judgement;
    Repeats repeats; /* of the smallest case */
    bool is_renamed; /* whether none of the first case's names is left */
    Phrase nodes;    /* those of the first case that are left, for the user's eyes alone */
    long candidates; /* how many were run on the target */
} Shrunk;

/* Shrinks a checked case whose judgement is a finding, until nothing helps, `deadline` on
 * clock_seconds passes, or the user asks to stop. A failure that does not come again is kept as it
 * is. `memory_limit` bounds each candidate's arena. */
void shrink_case(const Case *subject, const Judgement *failure, const Runner *runner,
                 double deadline, size_t memory_limit, Shrunk *result);

/* The seconds that a campaign gives to shrinking a case that took `failing` to fail, on a target
 * whose cases take `usual`. */
double shrink_budget(double failing, double usual);
