/* Instructions at which the lanes of a mask wait for each other: shuffles, votes, barriers and
 * matrix products. Lanes may come to the same kind at different places. */
#pragma once

#include "gpu/ptx/machine/taint.h"

typedef struct Meeting Meeting;

/* Does the work for the running group's `lanes`, once all who are `present` have posted. */
typedef GroupState (*Finish)(Warp *warp, const Instruction *instruction, uint32_t lanes,
                             uint32_t present);

/* The first field of such an instruction's detail. */
struct Meeting {
    Finish finish;
    unsigned variant; /* lanes meet only if this and `finish` are the same */
    Slot members;     /* NO_SLOT for the whole warp */
    Slot posted;      /* what the others may read; or NO_SLOT */
    bool is_aligned;  /* the whole warp must be at this very instruction */
};

bool meeting_step(Warp *warp, const Instruction *instruction, uint32_t lanes);

/* Sets some of the running lanes aside. */
void warp_park(Warp *warp, uint32_t lanes, const Instruction *next, GroupState state);

/* Finishes a meeting to which all have come. Returns false if there is none. */
bool meetings_settle(Warp *warp);

/* When no lane can go on: reports a meeting to which some never come, and finishes it. */
bool meetings_force(Warp *warp);
