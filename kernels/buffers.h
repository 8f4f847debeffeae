/* Device buffers that values share and that later values reuse. */
#pragma once

#include "base/arena.h"
#include "gpu/device.h"
#include "kernels/kernel_list.h"

typedef struct {
    void *address;
    size_t capacity;
    size_t bytes; /* in use */
    int users;    /* free for reuse at 0 */
} Buffer;

typedef struct {
    Device *device;
    Arena *arena;
    LIST(Buffer *) buffers;
} BufferPool;

/* Takes a small free buffer that is large enough, or a new one, and poisons it. It starts
 * with one user. Returns NULL on failure. */
Buffer *pool_acquire(BufferPool *pool, size_t bytes, Status *status);

/* On a device that cannot check bounds, a poisoned band lies on each side of a buffer. Fails, as
 * STATUS_UNSAFE, if `kernel` has written to one. */
bool pool_check_guards(const BufferPool *pool, const Buffer *buffer, KernelId kernel,
                       Status *status);

/* Gives all memory back to the device. */
void pool_release_all(BufferPool *pool);
