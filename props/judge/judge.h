/* The one judge, for fuzzing, replay, shrinking and stored outputs alike. */
#pragma once
#include "props/judge/verdict.h"
#include "props/runner.h"
#include "reference/evaluate.h"

/* Judges given outputs, one list a run, of a checked case. */
void judge_outputs(const Case *subject, TensorList *outputs, ReferenceOptions options, Arena *arena,
                   Judgement *judgement);

/* Runs a checked case and judges its outputs against the reference's for the whole graph. */
void judge_end_to_end(const Case *subject, const Runner *runner, Arena *arena,
                      Judgement *judgement);

/* The same, and then node by node and in windows if that leaves elements loose. */
void judge_run(const Case *subject, const Runner *runner, Arena *arena, Judgement *judgement);

/* The reference's outputs, one list a run, with 0 for an undecided element. */
bool reference_outputs(const Case *subject, Arena *arena, TensorList **outputs, Status *status);

/* Evaluates every run. Returns NULL on failure. */
Evaluation *reference_runs(const Case *subject, ReferenceOptions options, Arena *arena,
                           Status *status);
