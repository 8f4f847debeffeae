/* On a target that takes long to build, cases run ahead of their turn, several in one model. */
#pragma once
#include "fuzz/campaign/lookahead.h"

/* Starts zeroed but for its queue. */
typedef struct {
    Lookahead *ahead;
    size_t window; /* how many cases were last generated at once */
} Packer;

/* Runs the taken case in a pack with later ones, unless it has been in one. */
void packer_run(Packer *packer, Upcoming *taken);

/* Whether a case passes on the outputs that its pack gave. Any other verdict would not count. */
bool passes_in_pack(Upcoming *taken, const Runner *runner, Judgement *judgement);
