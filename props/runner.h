/* How the judge runs a case. fuzz/targets fills this in. */
#pragma once
#include <stdio.h>

#include "graph/feed/requirements.h"
#include "graph/precision.h"

/* How one build differs from the target's usual one. Plain bytes, and zeroed for the usual. */
typedef struct {
    bool quick;            /* the target may leave out costly checks of its own */
    bool unoptimized;      /* for a target that `optimizes` */
    int patience;          /* while a hang is shrunk, the wait in usual cases; 0 for the full one */
    int form;              /* the number of one of the traits' `forms`, or 0 */
    bool lists_optimizers; /* asks for the traits' `optimizers` */
    char without[128];     /* optimizers to be switched off, with a comma between two */
    int threads;           /* for a target that `takes_threads`; 0 for the usual */
    int most_reruns;       /* of a case that could race; 0 for as many as it takes to be sure */
} BuildOptions;

/* How --set names their number, for each target that takes threads. */
#define THREADS_SETTING "threads="

enum { MOST_FORMS = 24 };

/* Another way in which a target can run the same case, such as with padded rows. */
typedef struct {
    int number;
    char name[56];
    Precision precision; /* PRECISION_FULL if it computes as the usual build does */
} OtherForm;

/* What a target says of itself. Plain bytes. Any build may change them. */
typedef struct {
    Precision precision;
    bool optimizes;         /* whether it rewrites graphs, and can be told not to */
    bool takes_threads;     /* whether their number is open, the user having named none */
    int threads;            /* that the last build runs on; 0 if it does not say */
    bool has_one_attention; /* all of its attention operators run the same code */
    bool is_fused;          /* it is one kernel for one model, and takes no part or variant of it */
    int form_count;
    OtherForm forms[MOST_FORMS]; /* of the last model; each is judged */
    Phrase stand_ins; /* the calls of the last case that the simulated GPU computed itself */
    /* Those that may have changed the last model, in the order in which they ran, with a space
     * after each. */
    char optimizers[2048];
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

/* The cases that a target's processes have run. It is in fuzz/targets/worker/case_log.h. */
typedef struct CaseLog CaseLog;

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
    const CaseLog *log; /* NULL unless one case could leave something behind for the next */
    const Requirements *required; /* or NULL. A case that breaks them is refused as unsupported. */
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

static inline void traits_add_form(TargetTraits *traits, int number, const char *name,
                                   Precision precision) {
    OtherForm *form = &traits->forms[traits->form_count++];
    *form = (OtherForm){number, .precision = precision};
    snprintf(form->name, sizeof form->name, "%s", name);
}
