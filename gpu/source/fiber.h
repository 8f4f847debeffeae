/* Fibers on Boost's fcontext, made known to ASan. */
#pragma once

#include <stdbool.h>

enum { MOST_FIBERS = 1024 };

/* Prepares a fiber to run `body`, dropping whatever it was doing. Returns false without memory. */
bool fiber_start(unsigned fiber, void (*body)(void));

/* Runs a fiber until it yields or its body returns. */
void fiber_resume(unsigned fiber);

/* From within a fiber: goes back to whoever resumed it. */
void fiber_yield(void);

/* Frees all stacks. */
void fiber_free_all(void);
