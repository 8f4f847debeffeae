/* Runs one block's warps in turn. A Block is used for one after another. */
#pragma once

#include "gpu/ptx/machine/state.h"

typedef enum {
    BLOCK_DONE,
    BLOCK_BUSY,    /* it has had its turn, and can go on */
    BLOCK_STALLED, /* it waits in a loop for another block */
} BlockPause;

/* One with room for a launch's blocks. Any thread may call these two. */
Block *block_take(Run *run);
void block_give_back(Block *block);

void block_start(Block *block, Signals *signals, uint64_t index);

BlockPause block_run(Block *block);

/* Reports where a block that does not end is looping. */
void block_report_endless(const Block *block, double seconds);
