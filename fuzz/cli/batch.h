/* Judges a list of stored cases in several jobs, and hands the results over in the list's order. */
#pragma once
#include "fuzz/cli/judging.h"

typedef struct Batch Batch;

struct Batch {
    const Options *options;
    bool runs_target;           /* else the stored outputs are judged */
    const TargetChoice *choice; /* NULL for the default */
    const Strings *cases;
    void (*take)(const Batch *batch, size_t index, const Result *result, double seconds);
    void *context;
    const KnownList *known;
    /* Set before `take` is called for a case that the target ran. */
    bool has_target;
    TargetRecord target;
};

/* Returns EXIT_CLEAN unless the target could not be used, which has then been reported. */
ExitCode batch_run(Batch *batch);
