/* Makes a failing case as small as it can be while it keeps its cause. */
#pragma once

#include "props/judge/repeat.h"

enum { MOST_OTHER_FAILURES = 3 };

/* A candidate that failed for another cause. */
typedef struct {
    Arena arena;
    Case subject;
    Verdict verdict;
    char site[SITE_BYTES];
} OtherFailure;

typedef struct {
    Arena arena; /* holds the next two */
    Case subject;
    Judgement judgement;
    Repeats repeats;   /* of the smallest case */
    bool is_renamed;   /* whether none of the first case's names is left */
    Phrase nodes;      /* those of the first case that are left, for the user's eyes alone */
    long candidates;   /* how many were run on the target */
    bool is_cut_short; /* by its deadline, or by the user */
    uint64_t moment;   /* at which the smallest case failed, in the runner's log */
    OtherFailure others[MOST_OTHER_FAILURES];
    size_t other_count;
} Shrunk;

void shrunk_free(Shrunk *shrunk);

/* Shrinks a checked case whose judgement is a finding, until nothing helps, `deadline` on
 * clock_seconds passes, or the user asks to stop. A failure that does not come again is kept as it
 * is. `memory_limit` bounds each candidate's arena. */
void shrink_case(const Case *subject, const Judgement *failure, const Runner *runner,
                 double deadline, size_t memory_limit, Shrunk *result);

/* The seconds that a campaign gives to shrinking a case that took `failing` to fail, on a target
 * whose cases take `usual`. */
double shrink_budget(double failing, double usual);
