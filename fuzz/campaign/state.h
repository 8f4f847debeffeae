/* What a campaign's jobs and its supervisor share. It lies in shared memory, under one lock, so
 * that any copy taken under the lock counts each case exactly once. */
#pragma once
#include <pthread.h>

#include "fuzz/campaign/coverage.h"
#include "fuzz/campaign/folder/rank.h"
#include "fuzz/campaign/unsupported.h"
#include "fuzz/jobs.h"
#include "fuzz/targets/target.h"
#include "fuzz/triage/id.h"
#include "reports/stored/summary.h"

enum { MOST_FINDINGS = 1 << 14, MOST_ERRORS = 16, TRAITS = 1 << 16 };
enum { LARGEST_PACK = 64, MOST_RESERVED = 1024, MOST_PENDING = 1 << 16 };

/* A finding whose folder is stored. */
typedef struct {
    char id[FINDING_ID_BYTES];
    char bug[FINDING_ID_BYTES];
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
} FindingSlot;

/* A case that opsieve itself failed on. */
typedef struct {
    uint64_t number;
    char message[MESSAGE_BYTES];
} CaseError;

/* One job's part. */
typedef struct {
    bool is_busy; /* with case `number`, which is not yet in the tally */
    uint64_t number;
    volatile uint64_t number_ahead; /* of a later case, while that is generated; else 0 */
    uint64_t next_reserved;         /* the first of the cases that are kept for this job */
    size_t reserved;
    _Atomic bool holds_failure; /* so that it is not killed in haste */
    Tally tally;
    TimeSpent spent;
    /* These two need no lock: they are only added to, and by one job. */
    OperatorCounts operators;
    Unsupported unsupported;
} JobSlot;

typedef enum {
    CAMPAIGN_OPENING,
    CAMPAIGN_OPENED,
    CAMPAIGN_RUNNING,
    CAMPAIGN_STOPPING
} CampaignPhase;

typedef struct {
    pthread_mutex_t lock;
    _Atomic CampaignPhase phase;
    Status failure; /* the first that ends the campaign */

    /* Set by the first job, when it has opened the target. */
    const TargetKind *kind;
    TargetIdentity identity;

    /* Set by the supervisor, before CAMPAIGN_RUNNING. The limits are of what is left to do. */
    GeneratorOptions generator;
    CampaignLimits limits;
    int job_count;
    int pack_size;         /* the most cases in one model */
    uint64_t stride;       /* between the numbers of this shard's cases */
    double started;        /* on clock_seconds */
    double seconds_before; /* that the campaign ran for, until it was resumed */

    uint64_t next_case;
    uint64_t pending[MOST_PENDING]; /* begun by a job that was cut off, and never finished */
    size_t pending_count;
    uint64_t claimed;         /* cases that have run or are running */
    uint64_t steered;         /* cases skipped for a costly finding's sake */
    double seconds_shrinking; /* spent on failures that proved to be repeats */
    double seconds_failing;
    uint8_t shrinks_by_trait[TRAITS];
    CaseError errors[MOST_ERRORS];
    size_t error_count;
    Coverage *coverage;    /* needs no lock: its flags are only ever set */
    size_t unlisted_count; /* of the findings that are not known */
    size_t finding_count;
    FindingSlot findings[MOST_FINDINGS];
    JobSlot jobs[];
} CampaignState;

/* A state for some jobs, or NULL. */
CampaignState *state_new(int job_count, Status *status);

/* Frees a state, or NULL. */
void state_free(CampaignState *state);

/* Takes the lock, even from a job that died with it. */
void state_lock(CampaignState *state);

/* Gives the lock back. */
void state_unlock(CampaignState *state);

/* The seconds since the jobs were last started. */
double state_seconds(const CampaignState *state);

/* Whether --max-findings is reached. Known findings do not count. */
bool state_has_enough_findings(const CampaignState *state);

/* Whether the time is up, there are findings enough, or the campaign was stopped. */
bool state_is_over(CampaignState *state);

/* Gives a job its next case. Returns false when there are no more. */
bool state_claim(CampaignState *state, JobSlot *slot);

/* Says which cases a job will claim next: from `first` on, at the stride. Returns how many, which
 * is at most `wanted`. Where there are other jobs, they are kept for this one. */
size_t state_foresee(CampaignState *state, JobSlot *slot, size_t wanted, uint64_t *first);

/* Ends the campaign for a cause, unless another came first. */
void state_fail(CampaignState *state, const Status *failure);

/* The rest are called with the lock held. */

/* Counts a job's case, if it has one that is not counted yet. With no judgement, it was skipped. */
void state_settle(CampaignState *state, JobSlot *slot, const Judgement *judgement);

/* Counts a job's case as invalid, and keeps the reason. */
void state_settle_error(CampaignState *state, JobSlot *slot, const char *message);

/* The same for a job that died, unless it was generating a later case. Its own is then left to run
 * again. */
void state_settle_death(CampaignState *state, JobSlot *slot, const char *message);

/* The finding with an id, or NULL. */
FindingSlot *state_find(CampaignState *state, const char *id);

/* The stored finding that a new one is, or NULL. `id` gets that one's, or else the first of ID,
 * ID-2 and so on that is free. */
FindingSlot *state_match(CampaignState *state, FindingNames names, Phrase *id);

/* Whether a finding of some bug is known. */
bool state_knows_bug(const CampaignState *state, const char *bug);

/* Keeps only those of a finding's operators that one more of its shrunk cases has, if any. */
void slot_narrow(FindingSlot *finding, const FindingEntry *entry);

/* Sets a finding from its entry in a summary, adding it if it is new. There must be room. */
FindingSlot *state_put(CampaignState *state, const FindingEntry *entry, const Rank *rank,
                       bool is_known);
