/* Device buffers that values share and that later values reuse. */
#pragma once

#include "graph/arena.h"
#include "kernels/device.h"

typedef struct {
    void *address;
    size_t capacity;
    int users; /* free for reuse at 0 */
} Buffer;

typedef struct {
    Device *device;
    Arena *arena;
    LIST(Buffer *) buffers;
} BufferPool;

/* Takes the smallest free buffer that is large enough, or a new one, and poisons it. It starts
 * with one user. Returns NULL on failure. */
Buffer *pool_acquire(BufferPool *pool, size_t bytes, Status *status);

/* Gives all memory back to the device. */
void pool_release_all(BufferPool *pool);
