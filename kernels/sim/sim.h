/* The device that runs the kernels' own source on the CPU. Its state is global: one thread only. */
#pragma once

#include "kernels/sim/threads.h"

/* The kernels by KernelId, plain and with every access checked. */
extern const SimKernel sim_kernels[KERNEL_COUNT];
extern const SimKernel sim_traced_kernels[KERNEL_COUNT];

/* Returns the simulator, to be closed by its own `close`. */
Device *sim_open(void);

/* The same with the checker, which is several times slower. */
Device *sim_open_traced(void);
