/* One stored case, from its path to its result: the step that `replay` and `check` repeat. */
#pragma once
#include "fuzz/cli/commands.h"
#include "reports/text/result.h"

/* A target that starts with the first case that can be run, so that a bad file is one line. */
typedef struct {
    const Options *options;
    const TargetChoice *choice; /* NULL for the default */
    const KnownList *known;
    const FindingEntry *own; /* the finding that is being replayed; else an empty one */
    Worker worker;
    bool is_started;
    ExitCode trouble; /* EXIT_CLEAN unless it could not be used, which has then been reported */
} LazyTarget;

/* Judges a case on a target. Returns false if that cannot be used. */
bool replay_case(LazyTarget *target, const char *path, Result *result);

/* A case goes by its finding's id, or else by its folder's name. */
const char *case_id(const char *path, Arena *arena);

/* Ends the target, if it was started. */
void lazy_target_close(LazyTarget *target);

/* check.c: judges the outputs stored in a case. */
void check_case(const Options *options, const char *path, Result *result);

typedef LIST(Result) Results;

/* check.c: the same for those of --outputs, which may be of several runners. */
Results check_recordings(const Options *options, const char *path, Arena *arena);

/* The cases that the arguments name. A path that cannot be read is reported, and sets `trouble`. */
Strings find_cases(const Options *options, Arena *arena, ExitCode *trouble);
