/* One process of a campaign, with a target of its own. */
#pragma once
#include <signal.h>

#include "fuzz/campaign/campaign.h"
#include "fuzz/targets/worker/worker.h"

/* Makes a job store the failure that it is shrinking as it stands. */
#define JOB_STOP_SIGNAL SIGUSR1

struct Job {
    const Campaign *campaign;
    CampaignState *state;
    JobSlot *slot;
    int index;
    Worker worker;
    Runner runner;
};

/* For a RaceFilter, whose context is the job. It notes that a known race is still there. */
bool job_accepts_race(void *context, const char *id, const char *bug);

/* Whether the known file accepts a finding by its id, by its bug, or by a stored case of that bug.
 */
bool job_knows(const Job *job, const FindingEntry *finding);

/* Opens the target and runs cases until the campaign is over. A failure goes to the state. */
void job_run(const Campaign *campaign, int index);
