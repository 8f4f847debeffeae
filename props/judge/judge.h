/* The one judge, for fuzzing, replay, shrinking and stored outputs alike. */
#pragma once
#include "props/judge/whole.h"

/* Runs a checked case and judges it end to end. If that leaves elements loose, it goes on node by
 * node, in windows and by the scatter of the whole. */
void judge_run(const Case *subject, const Runner *runner, Arena *arena, Judgement *judgement);

/* The same with one build, for a failure that needs no more to show. */
void judge_plainly(const Case *subject, const Runner *runner, Arena *arena, Judgement *judgement);
