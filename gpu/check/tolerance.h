/* Which races are taken to be meant. */
#pragma once

typedef enum {
    TOLERATES_SAME_STORE, /* threads store one value to one place, from one line */
    /* They do so from any lines. And the lanes of a warp count on a shuffle, a vote or a matrix
     * instruction to order their accesses, as it does on every GPU so far. */
    TOLERATES_IDIOMS,
    TOLERATES_NOTHING,
} RaceTolerance;
