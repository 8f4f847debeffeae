/* Runs a warp's groups in turn. */
#pragma once

#include "gpu/ptx/machine/meeting.h"

typedef enum {
    WARP_IDLE,     /* all its lanes have exited, or wait for other warps */
    WARP_YIELDED,  /* it could go on */
    WARP_SPINNING, /* it waits in a loop for another to write */
} WarpPause;

WarpPause warp_run(Warp *warp);

/* Runs an instruction that has an operation. */
void warp_compute(Warp *warp, const Instruction *instruction, LaneFunction compute, uint32_t lanes);

/* The lanes in which a predicate is true. */
uint32_t true_lanes(const Warp *warp, Slot predicate);

/* Copies some lanes of a register's worth of values into it. */
void lanes_blend(void *restrict lanes_of_register, const void *restrict values, bool is_wide,
                 uint32_t lanes);

/* Notes what a strong read gave. A loop that reads the same again and again only waits. */
static inline void warp_note_poll(Warp *warp, uint64_t value) {
    warp->polled = (warp->polled ^ value) * 0x9e3779b97f4a7c15 | 1;
}

/* Counts one more time round a loop. Returns the state in which the lanes that go round go on. */
GroupState warp_lap(Warp *warp, const Instruction *instruction);
