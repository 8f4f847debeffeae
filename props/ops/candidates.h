/* The elements of an operand that one element of a result is chosen from. */
#pragma once

#include "reference/extreme.h"

typedef struct {
    const BallTensor *tensor;
    int64_t *elements;
    int64_t count;
} Candidates;

/* Whether there are some, and none may be NaN, of which the specification says nothing. */
bool candidates_are_ordered(const Candidates *candidates);

/* Whether a target's element could be one of them. */
bool candidates_include(const Candidates *candidates, const Tensor *actual, int64_t element);

/* Whether `chosen` is one of them, and no other beats it under every rounding. */
bool candidate_may_win(const Candidates *candidates, int64_t chosen, Extreme extreme);

/* Whether one element of a tensor beats another under every rounding. */
bool surely_wins(const BallTensor *tensor, int64_t element, int64_t other, Extreme extreme);
