/* Makes and frees the frames of calls. A block keeps those that are freed, for its next. */
#pragma once

#include "gpu/ptx/machine/state.h"

/* In a frame's origins: a byte that has not been written. */
#define NEVER_WRITTEN UINT32_MAX

static inline size_t frame_lane_bytes(const Function *function) {
    return ((size_t)function->local_bytes + function->parameter_bytes + 15U) / 16 * 16;
}

/* For lanes of the running group, or with no `call` for the kernel itself. */
Frame *frame_enter(Warp *warp, const Function *function, const Instruction *call, uint32_t lanes);

/* The last lanes to leave a frame free it. */
void frame_leave(Block *block, Frame *frame, uint32_t lanes);

void frames_free_spare(Block *block);
