/* The device that runs the kernels' own source on the CPU. Its state is global: one thread only. */
#pragma once

#include "kernels/sim/threads.h"

/* The kernels, by KernelId. */
extern const SimKernel sim_kernels[KERNEL_COUNT];

/* Returns the simulator, to be closed by its own `close`. */
Device *sim_open(void);
