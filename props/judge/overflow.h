/* The verdict `overflow`: a model's own values leave the range of the type that it is computed in.
 */
#pragma once
#include "props/judge/verdict.h"
#include "props/trial.h"

/* For a trial that broke no bound under a 16-bit precision: gives the verdict if an output that
 * those bounds leave open is spoiled, and some value of the model is past the type's range. */
void judge_overflow(const Trial *trial, Judgement *judgement);

/* The same with no trial, for the outputs and the precision that `judgement` has. */
void judge_large_overflow(const Case *subject, Arena *arena, Judgement *judgement);
