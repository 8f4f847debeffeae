/* Which breaches of the rules are taken to be meant. */
#pragma once

typedef enum {
    TOLERATES_SAME_STORE, /* threads store one value to one place, from one line */
    /* They do so from any lines. The lanes of a warp count on running in step, at a shuffle, a vote
     * or an access to shared memory that they all make. They branch on a tile's unwritten rows. */
    TOLERATES_IDIOMS,
    TOLERATES_NOTHING,
} Tolerance;
