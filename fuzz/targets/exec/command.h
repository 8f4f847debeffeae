/* A program that speaks the worker protocol. */
#pragma once
#include "fuzz/targets/exec/child.h"
#include "fuzz/targets/target.h"

typedef struct {
    Arena arena;
    TargetIdentity *identity;
    const char *scratch;
    const char *folder; /* of the case, within `scratch` */
    Child child;
    bool has_answered;
    /* How long a line that only ends like `ok` waits for a plain answer. Its first answer decides.
     */
    double grace;
    char *activity;
    unsigned long cases;
    const Case *subject;
    size_t run;
} Command;

/* Makes its scratch folder. Returns NULL on failure. */
Command *command_new(TargetIdentity *identity, Status *status);

/* Starts `sh -c line`, and waits for its `ready` if it is sure to print that. Returns `command`, or
 * closes it and returns NULL. */
Command *command_start(Command *command, const char *line, bool says_ready,
                       const TargetConfig *config, Status *status);

/* The same for a new command that is one of our own workers. `python` is a program, a virtual
 * environment, or empty. */
Command *command_start_python(const char *python, const char *worker, const TargetConfig *config,
                              TargetIdentity *identity, Status *status);

/* Writes a case into `folder`, hands that over, and waits for the answer. */
bool command_send(Command *command, const char *folder, const Case *subject,
                  const BuildOptions *options, Arena *arena, Status *status);

/* A TargetKind's `release` and `close`. */
void command_release(void *state);
void command_close(void *state);
