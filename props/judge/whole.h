/* Judging a graph's outputs against the reference's for the whole graph. */
#pragma once

#include "props/judge/verdict.h"
#include "props/runner.h"
#include "props/trial.h"

/* Judges given outputs, one list a run, of a checked case. */
void judge_outputs(const Case *subject, TensorList *outputs, ReferenceOptions options, Arena *arena,
                   Judgement *judgement);

/* Runs a checked case and judges its outputs against the reference's for the whole graph. */
void judge_end_to_end(const Case *subject, const Runner *runner, Arena *arena,
                      Judgement *judgement);
