/* A conversion to 16 bits that drops the low ones leaves each value less than a step nearer to 0.
 */
#pragma once

#include "props/judge/verdict.h"
#include "props/trial.h"

/* Whether a tensor is the right one, rounded so. */
bool tensor_is_truncated(const BallTensor *expected, const Tensor *actual);

/* Whether nothing else is wrong with any run's outputs. */
bool runs_are_truncated(const Case *subject, const Evaluation *runs, const TensorList *outputs);

/* The same for a failure that `disagrees`. */
bool failure_is_truncation(const Case *subject, const Judgement *failure, Arena *arena);
