/* What the results of `replay` and `check` come to: the exit code, with --known and --junit. */
#pragma once
#include "fuzz/cli/batch.h"
#include "reports/junit.h"
#include "reports/text/rows.h"

/* It must not move once it is open. */
typedef struct {
    const Options *options;
    Arena arena;
    KnownList known;
    Strings notes;  /* on its lines, that were printed */
    bool *is_named; /* by known entry: whether a case has had its name */
    TargetLabel last_target;
    Junit junit;
    Tally tally;    /* since the last target ended */
    Tally unlisted; /* the same, with a known finding as a pass */
    uint64_t accepted;
    uint64_t fixed;
    ExitCode code;
} Gate;

/* Reads the known file. Returns false, having reported it, if that fails. */
bool gate_open(Gate *gate, const Options *options);

/* Counts one result of a batch. */
Acceptance gate_add(Gate *gate, const Batch *batch, size_t index, const Result *result,
                    double seconds);

/* Ends one target's results. `trouble` is what batch_run returned. */
void gate_end_batch(Gate *gate, ExitCode trouble);

/* Writes the JUnit file, frees the gate, and returns the exit code. */
ExitCode gate_close(Gate *gate, const char *command);

/* Whether a failure is the one that the case's finding.json records; any is, if it has none. */
bool is_own_failure(const char *path, const Judgement *judgement);
