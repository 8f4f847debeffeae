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

/* Opens the target and runs cases until the campaign is over. A failure goes to the state. */
void job_run(const Campaign *campaign, int index);
