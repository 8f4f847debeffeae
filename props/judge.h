/* The one judge, for fuzzing, replay, shrinking and stored outputs alike. */
#pragma once

#include "props/verdict.h"

/* How the judge runs a case. `run` builds it once and performs its runs in order, filling one
 * list of outputs a run. If it fails, the lists of the runs that finished stay. */
typedef struct {
    bool (*run)(void *context, const Case *subject, bool thorough, Arena *arena,
                TensorList *outputs, Status *status);
    void *context;
    bool quick; /* lets the target leave out its own costly checks */
} Runner;

/* Judges given outputs, one list a run, of a checked case. */
void judge_outputs(const Case *subject, TensorList *outputs, Arena *arena, Judgement *judgement);

/* Runs a checked case and judges what comes back. */
void judge_run(const Case *subject, const Runner *runner, Arena *arena, Judgement *judgement);

/* The reference's outputs, one list a run, with 0 for an undecided element. */
bool reference_outputs(const Case *subject, Arena *arena, TensorList **outputs, Status *status);
