/* The coverage-guided engines, each a process that a campaign starts. */
#pragma once

#include <sys/types.h>

#include "base/files.h"

typedef struct {
    const char *harness; /* the program's path */
    const char *work;    /* a folder that the jobs' engines share, which holds `tapes` */
    const char *exchange;
    int job;
    uint64_t seed;
    double timeout; /* of one case, in seconds */
} EngineSetup;

typedef struct {
    const char *name;
    const char *packages; /* what its harness needs to be built */

    Strings (*command)(const EngineSetup *setup, Arena *arena);
} GuidedEngine;

/* The engine of that name, or NULL. */
const GuidedEngine *engine_named(const char *name);

/* Fails, as STATUS_MISSING, unless the engine's harness was built. */
bool engine_find_harness(const GuidedEngine *engine, Arena *arena, const char **harness,
                         Status *status);

/* Starts the engine in a process group of its own, with its output added to `log`. */
bool engine_start(const GuidedEngine *engine, const EngineSetup *setup, const char *log,
                  pid_t *process, Status *status);

/* Ends the engine and all that it started. */
void engine_stop(pid_t process);

/* Copies the tapes of one folder, if it exists, into another, each named by its contents. */
bool tapes_copy(const char *from, const char *to, Status *status);

/* Adds to `tapes` in a work folder what AFL++ has kept apart from it, and removes all else. */
bool tapes_gather(const char *work, Status *status);

/* Writes one tape, named by its contents. */
bool tape_write(const char *folder, Bytes tape, Status *status);
