/* Judging a tool that rewrites models, by what it makes of a case. */
#pragma once
#include "props/judge/verdict.h"
#include "props/runner.h"

/* For a runner that has `rewrite`. */
void judge_rewriter(const Case *subject, const Runner *runner, Arena *arena, Judgement *judgement);

/* The reference's outputs for a rewritten model on the case's runs, one list a run. */
bool rewritten_outputs(const Case *subject, Bytes after, Arena *arena, TensorList *outputs,
                       Status *status);
