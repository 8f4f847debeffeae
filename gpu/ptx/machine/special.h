/* The special registers, such as %tid.x. */
#pragma once

#include "gpu/ptx/code.h"

/* For a clock, `value` is NULL, and `index` says whether it is the upper half. */
bool special_named(const char *name, size_t length, Special *special, Type *type);

/* Time passes only when it is read, so that each run is the same and a wait for it ends. */
bool special_read_clock(Warp *warp, const Instruction *instruction, uint32_t lanes);

/* What cooperative groups need to synchronize a grid. It is zero at first. */
void special_set_grid_workspace(const void *address);
