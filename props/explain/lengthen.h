/* The opposite of shrinking an extent. */
#pragma once

#include "graph/case.h"

/* An extent e becomes e * times + more. */
typedef struct {
    int64_t times;
    int64_t more;
} Lengthening;

/* Lengthens an axis of the first input, and as few axes of other stored tensors as have to follow.
 * Their values are repeated. Returns false if no such case is valid. */
bool case_lengthen(const Case *subject, size_t run, int axis, Lengthening way, Arena *arena,
                   Case *longer);
