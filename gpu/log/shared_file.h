/* Memory that opsieve shares with the processes that it starts, and with theirs. It has no name in
 * any folder, so nothing is left behind, and it lasts for as long as its maker keeps it. */
#pragma once

#include <pthread.h>
#include <stddef.h>

#include "base/status.h"

enum { SHARED_PATH_BYTES = 48 };

/* The first field of whatever lies in one. */
typedef struct {
    char path[SHARED_PATH_BYTES]; /* by which another process opens it */
    pthread_mutex_t lock;
    pid_t maker;
    int descriptor; /* the maker's */
} SharedFile;

/* Returns `bytes` that are zero but for the SharedFile at their start, or NULL. */
void *shared_file_new(size_t bytes, Status *status);

/* Maps one that another process made with the same size. Returns NULL on failure. */
void *shared_file_open(const char *path, size_t bytes, Status *status);

/* Unmaps it. Its maker's call also ends its path. */
void shared_file_close(SharedFile *file, size_t bytes);

/* Takes the lock, even from a process that died with it. */
void shared_file_lock(SharedFile *file);

void shared_file_unlock(SharedFile *file);
