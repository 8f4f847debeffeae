/* Failures that need an earlier case in the same process: one that spoiled the heap, or left a
 * kernel in a cache. */
#pragma once

#include "fuzz/triage/same.h"

/* A target whose process is new for each case, and has run some others first. */
typedef struct {
    const Runner *target;
    Cases history;
} Rerun;

/* Starts a new process and runs some cases in it, if there are any. */
void history_run(const Runner *target, Cases history);

/* Runs cases so. `rerun` must outlive the result. */
Runner runner_after(Rerun *rerun);

/* The same on as many threads as a stored finding needed, unless the user has named their number.
 */
Runner runner_as_stored(Rerun *rerun, const FindingEntry *stored);

/* Where to look, and for how long. */
typedef struct {
    const Runner *runner;
    uint64_t moment; /* at which the failure was seen, in the runner's log */
    double deadline;
    Arena *arena; /* gets the results */
} Lookback;

/* For a crash: one of the last cases that crashes a new process by itself, when its runs are
 * repeated. */
bool find_spoiler(const Lookback *lookback, Case *spoiler, Judgement *crash);

/* The fewest earlier cases, shrunk, after which a failure comes again; none if there are no such.
 */
Cases find_history(const Lookback *lookback, Failing failing);

/* Reads those that a stored finding lists. */
bool history_read(const char *folder, const FindingEntry *stored, Arena *arena, Cases *history,
                  Status *status);
