/* Notes the defects of a running warp. */
#pragma once

#include "gpu/ptx/machine/state.h"

static inline Violation violation_at(const Warp *warp, Cause cause,
                                     const Instruction *instruction) {
    return (Violation){cause, site_in(warp->running.frame, instruction), 0, warp->block->index};
}

/* The detail follows "thread T of block B ". */
void warp_note(const Warp *warp, unsigned lane, Violation violation, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Ends the launch, unless it has ended. Returns false, as a step then must. */
bool run_stop(Run *run, GridEnd end);
