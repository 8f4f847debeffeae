/* Between a campaign's board and its summary.json, which is all that --resume needs. */
#pragma once
#include "fuzz/campaign/campaign.h"

/* The campaign as it stands, with what it did before it was resumed. */
CampaignProgress checkpoint_progress(const Campaign *campaign);

/* Writes summary.json, and sets the campaign's `summary` and `entries`. */
bool checkpoint_write(Campaign *campaign, const char *state, Status *status);

/* Sets up the board, from the previous summary if there is one. Fails if that was of another
 * campaign. `has_work` is false if its limits are reached already. */
bool checkpoint_restore(Campaign *campaign, bool *has_work, Status *status);

/* The seed, the engine, the shard and the generator's options that a summary records. */
void checkpoint_read_flags(const json_t *summary, uint64_t *seed, Shard *shard,
                           GeneratorOptions *generator);
