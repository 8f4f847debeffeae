/* Writes a campaign's state to its summary.json. */
#pragma once
#include "fuzz/campaign/campaign.h"

/* The campaign as it stands, with what it did before it was resumed. */
CampaignProgress checkpoint_progress(const Campaign *campaign);

/* What makes the campaign the one that it is. */
CampaignSetup checkpoint_setup(const Campaign *campaign, Arena *arena);

/* Writes summary.json, and sets the campaign's `summary` and `entries`. */
bool checkpoint_write(Campaign *campaign, const char *outcome, Status *status);
