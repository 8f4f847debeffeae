/* What a campaign's jobs and its supervisor share. It lies in shared memory, under one lock, so
 * that any copy taken under the lock counts each case exactly once. */
#pragma once
#include <pthread.h>

#include "fuzz/campaign/coverage.h"
#include "fuzz/campaign/rank.h"
#include "fuzz/campaign/unsupported.h"
#include "fuzz/jobs.h"
#include "fuzz/targets/target.h"
#include "reports/stored/summary.h"

enum { MOST_DEFECTS = 1 << 14, MOST_ERRORS = 16, TRAITS = 1 << 16 };

/* The first limit to be reached ends a campaign; 0 is no limit. */
typedef struct {
    uint64_t cases;
    double seconds;
    uint64_t findings;
} CampaignLimits;

/* A finding whose folder is stored. */
typedef struct {
    char id[FINDING_ID_BYTES];
    Verdict verdict;
    char site[SITE_BYTES];
    bool ops[OP_COUNT]; /* those that all of its shrunk cases have */

    OpKind main_op;
    Rank rank;
    bool is_known;
    bool is_changed; /* since the supervisor last read its folder */
    uint64_t count;
    uint64_t first_case;
    double found_after;
    double seconds_failing; /* spent on running the cases that came to it */
} Defect;

/* A case that opsieve itself failed on. */
typedef struct {
    uint64_t number;
    char message[MESSAGE_BYTES];
} CaseError;

/* One job's part. */
typedef struct {
    bool is_busy; /* with case `number`, which is not yet in the tally */
    uint64_t number;
    _Atomic bool holds_failure; /* so that it is not killed in haste */
    Tally tally;
    /* These two need no lock: they are only added to, and by one job. */
    OperatorCounts operators;
    Lacks lacks;
} JobSlot;

typedef enum { BOARD_OPENING, BOARD_OPENED, BOARD_RUNNING, BOARD_STOPPING } BoardPhase;

typedef struct {
    pthread_mutex_t lock;
    _Atomic BoardPhase phase;
    Status failure; /* the first that ends the campaign */

    /* Set by the first job, when it has opened the target. */
    const TargetKind *kind;
    TargetIdentity identity;

    /* Set by the supervisor, before BOARD_RUNNING. The limits are of what is left to do. */
    GeneratorOptions generator;
    CampaignLimits limits;
    int job_count;
    uint64_t stride;       /* between the numbers of this shard's cases */
    double started;        /* on clock_seconds */
    double seconds_before; /* that the campaign ran for, until it was resumed */

    uint64_t next_case;
    uint64_t pending[2 * MOST_JOBS]; /* begun before the campaign was resumed, and never finished */
    size_t pending_count;
    uint64_t claimed;         /* cases that have run or are running */
    uint64_t steered;         /* cases skipped for a costly finding's sake */
    double seconds_shrinking; /* spent on failures that proved to be repeats */

    double seconds_failing;
    uint8_t shrinks_by_trait[TRAITS];
    CaseError errors[MOST_ERRORS];
    size_t error_count;
    Coverage coverage;     /* needs no lock: its flags are only ever set */
    size_t unlisted_count; /* of the defects that are not known */
    size_t defect_count;
    Defect defects[MOST_DEFECTS];
    JobSlot jobs[];
} Board;

/* A board for some jobs, or NULL. */
Board *board_new(int job_count, Status *status);

/* Frees a board, or NULL. */
void board_free(Board *board);

/* Takes the lock, even from a job that died with it. */
void board_lock(Board *board);

/* Gives the lock back. */
void board_unlock(Board *board);

/* The seconds since the jobs were last started. */
double board_seconds(const Board *board);

/* Whether --max-findings is reached. Known findings do not count. */
bool board_has_enough_findings(const Board *board);

/* Whether the time is up, there are findings enough, or the campaign was stopped. */
bool board_is_over(Board *board);

/* Gives a job its next case. Returns false when there are no more. */
bool board_claim(Board *board, JobSlot *slot);

/* Ends the campaign for a cause, unless another came first. */
void board_fail(Board *board, const Status *cause);

/* The rest are called with the lock held. */

/* Counts a job's case, if it has one that is not counted yet. With no judgement, it was skipped. */
void board_settle(Board *board, JobSlot *slot, const Judgement *judgement);

/* Counts a job's case as invalid, and keeps the reason. */
void board_settle_error(Board *board, JobSlot *slot, const char *message);

/* The defect with an id, or NULL. */
Defect *board_find(Board *board, const char *id);

/* Keeps only those of a defect's operators that one more of its shrunk cases has, if any. */
void defect_narrow(Defect *defect, const json_t *entry);

/* Sets a defect from its entry in a summary, adding it if it is new. There must be room. */
Defect *board_put(Board *board, const json_t *entry, const Rank *rank, bool is_known);
