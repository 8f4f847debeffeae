/* The one judge, for fuzzing, replay, shrinking and stored outputs alike. */
#pragma once
#include "props/judge/whole.h"

/* Runs a checked case and judges it as a whole, and then node by node and in windows if that leaves
 * elements loose. */
void judge_run(const Case *subject, const Runner *runner, Arena *arena, Judgement *judgement);
