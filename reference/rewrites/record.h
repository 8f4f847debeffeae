/* Recording the origin of what an operator computes, for the rules of later operators to read. */
#pragma once

#include "reference/rewrites/rules.h"

/* Sets the origin of the result of an addition, a multiplication or a division of floats. */
void record_arithmetic(const Operation *operation, BallTensor *output, Arena *arena);

/* Sets the sizes of an element that an operation gave, under the sources that its tensor has. */
void record_element(const Operation *operation, BallTensor *output, int64_t element);

/* Notes that `output` is `input` held within bounds. */
void record_clamp(const BallTensor *input, BallTensor *output, Arena *arena);

/* Gives the zeros that a move put among products the largest size of those, since a scale that is
 * moved past it multiplies them too. */
void record_padding(BallTensor *output);
