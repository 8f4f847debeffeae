/* What orders the work of different streams. Work runs at once, in the order of the calls; these
 * clocks say which of it a GPU would have been free to overlap. Callers take turns. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A stream or an event: the work that is known to come before it. */
typedef struct Timeline Timeline;

Timeline *timeline_new(void);

/* A stream's unfinished work stays unordered after it is freed. */
void timeline_free(Timeline *timeline);

/* The host's own. What the host has waited for comes before all work that starts later. */
Timeline *timeline_of_host(void);

/* Puts all that `other` holds now before what `waiter` does next. */
void timeline_wait(Timeline *waiter, const Timeline *other);

/* Makes an event hold just what a stream holds now. */
void timeline_record(Timeline *event, const Timeline *stream);

/* Puts all work so far, on every stream, before what `waiter` does next. */
void timeline_wait_for_all(Timeline *waiter);

/* The rest is for the checker. Each block of a launch, and each transfer, has a serial number. */

typedef struct {
    const char *name; /* must last */
    uint64_t first;
    uint64_t count;
    uint64_t settled; /* all serial numbers below this come before it */
    const Timeline *stream;
    size_t stream_number;
} Work;

/* Starts work of `count` blocks on a stream. */
Work work_start(Timeline *stream, const char *name, uint64_t count);

/* The earlier work that has a serial number, if nothing orders it before `work`; else NULL. */
const Work *work_unordered(const Work *work, uint64_t serial);
