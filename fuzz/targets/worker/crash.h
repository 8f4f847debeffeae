/* The stack of a worker that dies of a signal. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/status.h"

enum { MOST_FRAMES = 24, REMEMBERED_FRAMES = 512 };

typedef struct {
    char library[64];   /* its file's name; empty for code that was made at run time */
    char symbol[256];   /* as the library has it; or empty */
    uintptr_t offset;   /* within the library */
    uintptr_t function; /* the offset at which its function starts */
    bool is_ours;
} Frame;

/* It lies in memory that outlives the process. */
typedef struct {
    int count;
    Frame frames[MOST_FRAMES];
    /* Those of earlier crashes. Reading a symbol table can take a second, and
     * shrinking repeats a crash hundreds of times. */
    Frame remembered[REMEMBERED_FRAMES];
    size_t remembered_count;
} CrashRecord;

/* In the worker: records its stack on each fatal signal that has no handler yet. */
void crash_watch(CrashRecord *record);

/* Sets a trace from a record, which is then empty. A crash in the allocator gets no place, since
 * its frames are those of a victim. */
void crash_take_trace(CrashRecord *record, Traceback *trace);
