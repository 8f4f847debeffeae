/* Sets a campaign's state from its summary.json, which is all that --resume needs. */
#pragma once
#include "fuzz/campaign/campaign.h"

/* Sets up the state, from the previous summary if there is one. Fails if that was of another
 * campaign. `has_work` is false if its limits are reached already. */
bool resume_restore(Campaign *campaign, bool *has_work, Status *status);

/* The seed, the shard and the generator's options that a summary records. */
void resume_read_flags(const CampaignSetup *setup, uint64_t *seed, Shard *shard,
                       GeneratorOptions *generator);
