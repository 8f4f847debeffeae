/* Values that few models ever meet. */
#pragma once

#include "props/judge/verdict.h"

/* The first that applies says the most. */
typedef enum {
    CORNER_NONE,
    CORNER_EMPTY,
    CORNER_NOT_FINITE,
    CORNER_NEGATIVE_ZERO,
    CORNER_HUGE,
    CORNER_COUNT
} Corner;

/* The corner that a case's data, or the outputs that its failure expected, lie in. */
Corner case_corner(const Case *subject, const Judgement *failure, Arena *arena);

/* Writes "an empty tensor", and nothing for CORNER_NONE. */
const char *corner_name(Corner corner);
