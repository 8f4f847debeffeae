/* A campaign whose cases come from libFuzzer or AFL++. */
#pragma once

#include "fuzz/campaign/campaign.h"
#include "fuzz/engines/engine.h"
#include "fuzz/targets/worker.h"

/* As campaign_run. `worker` is the campaign's own target, which the harness opens a second time.
 * `corpus`, if not NULL, is a folder of tapes that is read first and added to at the end. */
bool guided_campaign_run(Campaign *campaign, const GuidedEngine *engine, const Worker *worker,
                         const char *corpus, Status *status);
