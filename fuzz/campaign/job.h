/* One process of a campaign, with a target of its own. */
#pragma once
#include <signal.h>

#include "fuzz/campaign/campaign.h"
#include "fuzz/targets/worker/worker.h"

/* Makes a job store the failure that it is shrinking as it stands. */
#define JOB_STOP_SIGNAL SIGUSR1

struct Job {
    const Campaign *campaign;
    Board *board;
    JobSlot *slot;
    int index;
    Worker worker;
    Runner runner;
};

/* A case that failed, and how long that took. */
typedef struct {
    const Case *subject;
    const Judgement *judgement;
    uint64_t number;
    double seconds;
} Failure;

/* Opens the target and runs cases until the campaign is over. A failure goes to the board. */
void job_run(const Campaign *campaign, int index);

/* triage.c: counts a failure to the findings that it turns out to be, and stores each that is new
 * or smaller. This settles the job's case. */
bool job_add_failure(Job *job, const Failure *failure, Status *status);
