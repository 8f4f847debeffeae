/* How the judge runs a case. fuzz/targets fills this in. */
#pragma once
#include "graph/case.h"
#include "graph/precision.h"

/* How one build differs from the target's usual one. Plain bytes, and zeroed for the usual. */
typedef struct {
    bool quick;            /* the target may leave out costly checks of its own */
    bool unoptimized;      /* for a target that `optimizes` */
    int patience;          /* while a hang is shrunk, the wait in usual cases; 0 for the full one */
    int layout;            /* up to the target's `other_layouts` */
    bool lists_optimizers; /* asks for the traits' `optimizers` */
    char without[64];      /* one of them, to be switched off */
} BuildOptions;

/* What a target says of itself. Plain bytes. Any build may change them. */
typedef struct {
    Precision precision;
    bool optimizes;        /* whether it rewrites graphs, and can be told not to */
    int other_layouts;     /* of tensors in memory, beside the dense one; each is judged */
    char optimizers[2048]; /* those that may have changed the last model, with a space after each */
} TargetTraits;

/* Optional, for long work: told that it is at `step` number `done` of `total`. */
typedef struct {
    void (*report)(void *context, const char *step, size_t done, size_t total);
    void *context;
} Progress;

static inline void progress_report(const Progress *progress, const char *step, size_t done,
                                   size_t total) {
    if (progress)
        progress->report(progress->context, step, done, total);
}

typedef struct {
    /* Builds a case once and performs its runs in order, filling one list of outputs a run. If it
     * fails, the lists of the runs that finished stay. */
    bool (*run)(void *context, const Case *subject, const BuildOptions *options, Arena *arena,
                TensorList *outputs, Status *status);
    void *context;
    const TargetTraits *traits;
    BuildOptions options;
    const Progress *progress;
    /* Optional. Gives later cases a new process, since a failure may have spoiled this one. */
    void (*restart)(void *context);
    /* Only for a tool that rewrites models: gives what it makes of one. `run` then gives the
     * reference's outputs for that. */
    bool (*rewrite)(void *context, const Case *subject, const BuildOptions *options, Arena *arena,
                    Bytes *after, Status *status);
} Runner;

static inline void runner_restart(const Runner *runner) {
    if (runner->restart)
        runner->restart(runner->context);
}

/* Runs a case as the runner's options say. `outputs` gets one list a run, even on failure. */
static inline bool runner_run(const Runner *runner, const Case *subject, Arena *arena,
                              TensorList **outputs, Status *status) {
    *outputs = ARENA_NEW(arena, TensorList, case_run_count(subject));
    return runner->run(runner->context, subject, &runner->options, arena, *outputs, status);
}

/* The layouts, in the order of BuildOptions' numbers. */
enum { LAYOUT_DENSE, LAYOUT_PADDED, LAYOUT_REVERSED, LAYOUTS };
