/* Memory shared by a campaign and the harness that its engine runs. The harness only judges; the
 * campaign makes each failing tape into a case again, and shrinks and stores it. */
#pragma once

#include <limits.h>
#include <stdatomic.h>

#include "fuzz/campaign/coverage.h"
#include "fuzz/campaign/unsupported.h"
#include "fuzz/targets/target.h"
#include "kernels/faults.h"
#include "reports/stored/summary.h"

/* The environment variable that holds the file's path. Without it, a harness aborts on a finding.
 */
#define EXCHANGE_VARIABLE "OPSIEVE_EXCHANGE"

enum {
    LONGEST_TAPE = 64 * TAPE_RECORD_BYTES,
    QUEUED_FAILURES = 16,
    MOST_SETTINGS = 16,
    SETTING_BYTES = 256,
    FATAL_TAPES_KEPT = 256,
    SIGNATURES = 1 << 16,
    MOST_KNOWN_RACES = 1024,
};

typedef struct {
    uint64_t number; /* of the case */
    size_t size;
    uint8_t bytes[LONGEST_TAPE];
    Verdict verdict; /* the harness's own; a pass if it died with no word from a sanitizer */
    char message[256];
} FailedTape;

typedef struct {
    char id[FINDING_ID_BYTES];
    bool was_met; /* set by the harness */
} KnownRace;

typedef struct {
    /* Set by the campaign. */
    GeneratorOptions generator; /* the harness loads its aim anew, from the next three */
    char like[PATH_MAX];
    char requirements[MOST_SETTINGS][SETTING_BYTES];
    char ranges[MOST_SETTINGS][SETTING_BYTES];
    char target[4096]; /* as --target takes it */
    bool overrides_precision;
    Precision precision;
    char settings[MOST_SETTINGS][SETTING_BYTES];
    FaultSet faults;
    GpuChoice gpu;
    KnownRace known_races[MOST_KNOWN_RACES]; /* an empty id follows the last */
    double run_timeout;
    double build_timeout;
    uint64_t most_cases; /* 0 for no limit */

    /* Set by the harness, and lasting through its deaths. */
    Tally tally;
    Unsupported unsupported;
    OperatorCounts operators;
    bool running; /* whether `current` has begun and not ended */
    FailedTape current;
    uint64_t
        fatal_tapes[FATAL_TAPES_KEPT]; /* hashes; a seed that kills must not kill every restart */
    size_t deaths;
    bool reported[SIGNATURES];

    FailedTape queue[QUEUED_FAILURES];
    _Atomic uint64_t queued;
    _Atomic uint64_t taken;
    char coverage[]; /* see exchange_coverage */
} Exchange;

/* The size of one, with its coverage. */
size_t exchange_bytes(void);

/* What the harness has reached. */
Coverage *exchange_coverage(Exchange *exchange);

/* Maps the file, making it zeroed if it is new. Returns NULL on failure. */
Exchange *exchange_open(const char *path, Status *status);

void exchange_close(Exchange *exchange);

/* Queues `current`. A kind of failure that was queued before waits until the queue is empty, so
 * that a common bug does not crowd out a rare one. */
void exchange_report(Exchange *exchange, uint64_t signature);

/* If the last harness died in a case, counts and queues that case. No harness may be running. */
void exchange_note_death(Exchange *exchange);

/* Whether `current` is a tape that a harness has died of. */
bool exchange_is_fatal(const Exchange *exchange);
