#include "base/arena.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct ArenaBlock {
    ArenaBlock *previous;
    _Alignas(16) char bytes[];
};

/* Under ASan each allocation is its own block, so that an overrun is seen. */
#if __has_feature(address_sanitizer)
enum { BLOCK_BYTES = 0 };
#else
enum { BLOCK_BYTES = 64 * 1024 };
#endif

static char *add_block(Arena *arena, size_t size) {
    ArenaBlock *block = malloc(sizeof *block + size);
    if (!block)
        abort();
    block->previous = arena->blocks;
    arena->blocks = block;
    return block->bytes;
}

void *arena_take(Arena *arena, size_t size) {
    arena->used += size;
    if (size >= BLOCK_BYTES / 4)
        return add_block(arena, size);
    size = (size + 15) & ~(size_t)15;
    if (!arena->next || size > arena->room) {
        arena->next = add_block(arena, BLOCK_BYTES);
        arena->room = BLOCK_BYTES;
    }
    char *start = arena->next;
    arena->next += size;
    arena->room -= size;
    return start;
}

void *arena_zeroed(Arena *arena, size_t size) {
    return memset(arena_take(arena, size), 0, size);
}

void *arena_copy(Arena *arena, const void *source, size_t size) {
    void *copy = arena_take(arena, size);
    if (size > 0)
        memcpy(copy, source, size);
    return copy;
}

char *arena_format(Arena *arena, const char *format, ...) {
    char brief[128];
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(brief, sizeof brief, format, arguments) + 1;
    va_end(arguments);
    if (size <= sizeof brief)
        return arena_copy(arena, brief, size);
    char *text = arena_take(arena, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

bool arena_admit(const Arena *arena, size_t count, size_t size, Status *status) {
    double wanted = (double)arena->used + (double)count * (double)size;
    if (arena->limit == 0 || wanted <= (double)arena->limit)
        return true;
    const double mebibyte = 1 << 20;
    return FAIL(status, STATUS_INVALID,
                "needs at least %.1f MiB, past the memory limit of %.1f MiB", wanted / mebibyte,
                (double)arena->limit / mebibyte);
}

void arena_free(Arena *arena) {
    while (arena->blocks) {
        ArenaBlock *block = arena->blocks;
        arena->blocks = block->previous;
        free(block);
    }
    *arena = (Arena){.limit = arena->limit};
}

void *arena_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size) {
    if (count < *capacity)
        return items;
    *capacity = count < 2 ? 4 : 2 * count;
    void *larger = arena_take(arena, *capacity * item_size);
    if (count > 0)
        memcpy(larger, items, count * item_size);
    return larger;
}

void keep_freed_memory(void) {
    const int kept_bytes = 32 << 20;
    mallopt(M_MMAP_THRESHOLD, kept_bytes);
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_TRIM_THRESHOLD, 4 * kept_bytes);
}
