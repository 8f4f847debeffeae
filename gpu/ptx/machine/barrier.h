/* The barriers of a block, at which warps wait for each other. */
#pragma once

#include "gpu/ptx/machine/meeting.h"

typedef enum { BARRIER_SYNC, BARRIER_ARRIVE, BARRIER_COUNT, BARRIER_ALL, BARRIER_ANY } BarrierMode;

typedef struct {
    Meeting meeting;
    BarrierMode mode;
    Slot number;
    Slot threads; /* NO_SLOT for the whole block */
    Slot vote;    /* these two are for the last three modes */
    Slot result;
} BarrierDetail;

/* The `finish` of a barrier's meeting. */
GroupState barrier_arrive(Warp *warp, const Instruction *instruction, uint32_t lanes,
                          uint32_t present);

/* Opens each barrier at which all have arrived. Returns whether there was one. */
bool barriers_open(Block *block);

/* When no warp can go on: reports a barrier to which too few come, and ends the launch. */
void barriers_report_deadlock(Block *block);
