/* Generates, judges and shrinks in several jobs until told to stop, keeping the results in a
 * folder. The calling process supervises: it runs no case, and writes the reports. */
#pragma once
#include "fuzz/campaign/folder/store.h"
#include "fuzz/campaign/state.h"
#include "gpu/log/coverage.h"
#include "reports/stored/known.h"

/* The rest run without the target's costly checks. */
enum { CASES_A_THOROUGH_ONE = 8 };

typedef struct Campaign Campaign;
typedef struct Job Job;

/* Where cases come from. The supervisor calls the first and the last, which may be NULL. */
typedef struct {
    const char *name;
    const void *context;
    bool (*prepare)(Campaign *campaign, Status *status);
    bool (*run)(Job *job, Status *status);
    bool (*finish)(Campaign *campaign, Status *status);
} CaseSource;

/* The cases of the seed, in order. */
extern const CaseSource random_source;

/* A campaign as it stands. */
typedef struct {
    double seconds;
    Tally tally;
    size_t findings;
} CampaignProgress;

struct Campaign {
    const char *folder;
    const char *corpus; /* or NULL */
    CaseSource source;
    GeneratorOptions generator;
    uint64_t seed;
    Shard shard;
    CampaignLimits limits;
    int jobs;
    int pack_size; /* 0 for the target's own */
    size_t memory_limit;
    const TargetKind *kind; /* NULL for the default */
    TargetConfig config;
    KnownList known;
    /* Optional. Called often, and with each bug's first finding once that is in the summary. */
    void (*on_progress)(void *context, const CampaignProgress *progress,
                        const FindingEntry *new_finding);
    void *context;

    /* The rest starts zeroed. */
    Arena arena;
    FolderLock lock;
    Summary *previous;      /* the one that is resumed, or NULL */
    const Summary *summary; /* as it was last written, or NULL */
    Arena summary_arena;
    const char *name;
    const char *started;
    FindingEntries entries; /* of the state's findings, in their order */
    ProgressPoints progress;
    double stop_at; /* the campaign's seconds when its time is up; 0 for never */
    TargetRecord target;
    int devices;
    CampaignState *state;
    KernelCoverage *kernel_coverage; /* NULL unless the GPU is simulated */
    KnownEntry *shared_known;
    pid_t *processes; /* by job; 0 for one that is not running */
};

/* Locks the folder. If it holds results, this fails unless `resumes`, and else sets `previous`. */
bool campaign_open(Campaign *campaign, bool resumes, Status *status);

/* Starts the first job, and waits until it has opened the target. Sets `target`. */
bool campaign_start_target(Campaign *campaign, Status *status);

/* Runs the campaign and writes its reports, even after an error. */
bool campaign_run(Campaign *campaign, Status *status);

/* Ends all jobs, and frees everything, whichever of those steps were taken. */
void campaign_close(Campaign *campaign);
