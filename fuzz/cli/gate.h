/* What the results of `replay` and `check` come to: the exit code, with --known and --junit. */
#pragma once
#include "fuzz/cli/batch.h"
#include "reports/junit.h"

/* It must not move once it is open. */
typedef struct {
    const Options *options;
    Arena arena;
    KnownList known;
    Junit junit;
    Tally tally;    /* since the last target ended */
    Tally unlisted; /* the same, with a known finding as a pass */
    uint64_t accepted;
    uint64_t fixed;
    ExitCode code;
} Gate;

/* What --known says of one result. */
typedef struct {
    const KnownEntry *entry; /* NULL unless it is an accepted failure, or a fixed one */
    bool is_fixed;
} Acceptance;

/* Reads the known file. Returns false, having reported it, if that fails. */
bool gate_open(Gate *gate, const Options *options);

/* Counts one result of a batch. */
Acceptance gate_add(Gate *gate, const Batch *batch, size_t index, const Result *result,
                    double seconds);

/* A result as JSON, with what --known says of it. The caller owns it. */
json_t *gate_json(const Gate *gate, const char *path, const Result *result, Acceptance acceptance);

/* Ends one target's results. `trouble` is what batch_run returned. */
void gate_end_batch(Gate *gate, ExitCode trouble);

/* Writes the JUnit file, frees the gate, and returns the exit code. */
ExitCode gate_close(Gate *gate, const char *command);

/* Whether a failure is the one that the case's finding.json records; any is, if it has none. */
bool is_own_failure(const char *path, const Judgement *judgement);
