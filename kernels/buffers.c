#include "kernels/buffers.h"

#include <stdio.h>

#include "graph/tensor.h"

/* A multiple of any vector's alignment. */
enum { GUARD_BYTES = 256 };

static size_t guard_bytes(const BufferPool *pool) {
    return pool->device->checks_bounds ? 0 : GUARD_BYTES;
}

/* Of the newest buffers: a large model's oldest are its weights. */
static Buffer *best_fit(const BufferPool *pool, size_t bytes) {
    const size_t most_searched = 1024;
    size_t count = pool->buffers.count;
    Buffer *best = NULL;
    for (size_t i = count > most_searched ? count - most_searched : 0; i < count; i++) {
        Buffer *buffer = pool->buffers.items[i];
        if (buffer->users == 0 && buffer->capacity >= bytes &&
            (!best || buffer->capacity < best->capacity))
            best = buffer;
    }
    return best;
}

Buffer *pool_acquire(BufferPool *pool, size_t bytes, Status *status) {
    Device *device = pool->device;
    size_t guard = guard_bytes(pool);
    /* The poison is 16 bits wide. */
    bytes += bytes % 2;
    Buffer *buffer = best_fit(pool, bytes);
    if (!buffer) {
        void *start;
        if (!device->allocate(device, bytes + 2 * guard, &start, status))
            return NULL;
        buffer = ARENA_NEW(pool->arena, Buffer, 1);
        *buffer = (Buffer){(char *)start + guard, bytes};
        LIST_PUSH(pool->arena, pool->buffers, buffer);
    }
    void *start = (char *)buffer->address - guard;
    bool is_renewed = device->renew(device, &start, bytes + 2 * guard, status);
    buffer->address = (char *)start + guard;
    if (!is_renewed)
        return NULL;
    buffer->bytes = bytes;
    buffer->users = 1;
    return buffer;
}

bool pool_check_guards(const BufferPool *pool, const Buffer *buffer, KernelId kernel,
                       Status *status) {
    for (int after = 0; after <= 1 && guard_bytes(pool) > 0; after++) {
        uint16_t band[GUARD_BYTES / 2];
        const char *start =
            after ? (char *)buffer->address + buffer->bytes : (char *)buffer->address - GUARD_BYTES;
        if (!pool->device->download(pool->device, band, start, sizeof band, status))
            return false;
        unsigned changed = 0;
        for (size_t i = 0; i < COUNT_OF(band); i++)
            changed |= band[i] ^ (unsigned)UNWRITTEN_PATTERN;
        if (!changed)
            continue;
        status_set(status, STATUS_UNSAFE,
                   "access out of bounds in %s: it wrote %s a buffer of %zu bytes",
                   kernel_names[kernel], after ? "past" : "before", buffer->bytes);
        snprintf(status->site, sizeof status->site, "access out of bounds in %s",
                 kernel_names[kernel]);
        return false;
    }
    return true;
}

void pool_release_all(BufferPool *pool) {
    LIST_EACH (buffer, pool->buffers)
        pool->device->release(pool->device, (char *)(*buffer)->address - guard_bytes(pool));
    pool->buffers.count = 0;
}
