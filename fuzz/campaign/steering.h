/* Keeps a common bug from eating a campaign's time. It skips cases and shrinks, and alters none. */
#pragma once
#include "fuzz/campaign/state.h"

/* The finding that a failure most likely is, or NULL: one with its verdict and its crash site, all
 * of whose operators it has. */
FindingSlot *steering_lookalike(CampaignState *state, const Case *subject,
                                const Judgement *failure);

/* Whether a failure that looks like a finding is worth shrinking all the same, which alone tells
 * whether it is another. One that is unlike those that were shrunk before gets more time. */
bool steering_shrinks(CampaignState *state, const FindingSlot *lookalike, const Case *subject,
                      const Judgement *failure);

/* Whether to skip a case, since it has the operators of a finding whose repeats are taking too
 * much of the time. It is then counted. */
bool steering_skips(CampaignState *state, const Case *subject, Arena *arena);
