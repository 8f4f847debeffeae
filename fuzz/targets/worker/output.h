/* What a runtime prints. Shrinking makes it say the same hundreds of times, so each line is passed
 * on once, without a terminal's escapes. */
#pragma once

#include <glib.h>

#include "base/status.h"

/* A zeroed one is closed. */
typedef struct {
    GHashTable *seen;
    int file;        /* in memory: the worker's standard output and error */
    const char *log; /* NULL for standard error */
    size_t passed_on;
} WorkerOutput;

bool output_open(WorkerOutput *output, const char *log, Status *status);

/* In the worker: prints into it from now on, if it is open. */
void output_enter(const WorkerOutput *output);

/* Passes on what was printed since the last call. */
void output_drain(WorkerOutput *output);

void output_close(WorkerOutput *output);
