/* Models that hold operators which the reference lacks. All the rest is still judged. */
#pragma once
#include "props/judge/judge.h"

/* Runs such a case with its intermediates exposed, and judges the nodes that we know. If the target
 * cannot run it either, those nodes run as a case of their own, and a pass is `unsupported`. */
void judge_partly(const Case *subject, const Runner *runner, Arena *arena, Judgement *judgement);
