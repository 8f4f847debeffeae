/* Processes that share out one command's work, and the memory between them. */
#pragma once
#include <sys/types.h>

#include "base/status.h"

enum { MOST_JOBS = 1024 };

/* Zeroed memory that the jobs forked later share. Returns NULL on failure. */
void *shared_memory_new(size_t size, Status *status);

/* Gives back what shared_memory_new returned, unless that was NULL. */
void shared_memory_free(void *memory, size_t size);

/* As fork. The job dies with its parent, however that ends, and leaves Ctrl-C and SIGTERM to it. */
pid_t job_fork(Status *status);

/* Waits a moment, between two looks at shared memory. */
void job_pause(void);
