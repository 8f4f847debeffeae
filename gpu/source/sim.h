/* The device that runs CUDA source on the CPU. Its state is global: one thread only. */
#pragma once

#include "gpu/source/threads.h"

/* Returns the simulator of some kernels, to be closed by its own `close`. */
Device *sim_open(const SimKernel *kernels);

/* The same with the checker, for kernels that were compiled to call it. It is several times slower.
 */
Device *sim_open_traced(const SimKernel *kernels);
