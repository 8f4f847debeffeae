/* Instructions that compute each lane's result from the same lane of their operands. */
#pragma once

#include <stddef.h>

#include "gpu/limits.h"
#include "gpu/ptx/types.h"

enum { MOST_SOURCES = 4 };

/* It may write lanes outside `lanes` too. The result may be one of the sources. */
typedef void (*LaneFunction)(void *result, const void *first, const void *second, const void *third,
                             const void *fourth, uint32_t lanes);

/* When a result depends on a source that came from unwritten memory. */
typedef enum {
    DEPENDS_ON_ANY,
    DEPENDS_AS_COPY,
    DEPENDS_ON_CHOSEN,    /* the first or the second, as the third says */
    DEPENDS_UNLESS_FALSE, /* unless another source is zero */
    DEPENDS_UNLESS_TRUE,
    DEPENDS_ON_ALL_PARTS, /* it puts bits side by side, and a part may be padding */
} Dependence;

typedef struct {
    const char *spelling;
    Type types[1 + MOST_SOURCES]; /* the result's first */
    Dependence dependence;
    LaneFunction plain;
    LaneFunction fast; /* for processors with AVX2 */
} Operation;

typedef struct {
    const Operation *operations;
    size_t count;
} Family;

/* The operation of a spelling such as "add.ftz.f32", with its modifiers in any order; or NULL. */
const Operation *operation_named(const char *spelling);

/* The fastest form that this processor can run. */
LaneFunction operation_function(const Operation *operation);
