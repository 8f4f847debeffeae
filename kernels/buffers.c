#include "kernels/buffers.h"

static Buffer *best_fit(const BufferPool *pool, size_t bytes) {
    Buffer *best = NULL;
    LIST_EACH (buffer, pool->buffers)
        if ((*buffer)->users == 0 && (*buffer)->capacity >= bytes &&
            (!best || (*buffer)->capacity < best->capacity))
            best = *buffer;
    return best;
}

Buffer *pool_acquire(BufferPool *pool, size_t bytes, Status *status) {
    /* The poison is 16 bits wide. */
    bytes += bytes % 2;
    Buffer *buffer = best_fit(pool, bytes);
    if (!buffer) {
        buffer = ARENA_NEW(pool->arena, Buffer, 1);
        buffer->capacity = bytes;
        if (!pool->device->allocate(pool->device, bytes, &buffer->address, status))
            return NULL;
        LIST_PUSH(pool->arena, pool->buffers, buffer);
    }
    if (!pool->device->poison(pool->device, buffer->address, bytes, status))
        return NULL;
    buffer->users = 1;
    return buffer;
}

void pool_release_all(BufferPool *pool) {
    LIST_EACH (buffer, pool->buffers)
        pool->device->release(pool->device, (*buffer)->address);
    pool->buffers.count = 0;
}
