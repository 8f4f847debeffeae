#include "base/arena.h"

#include <glib.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

struct ArenaBlock {
    ArenaBlock *previous;
    void *mapping; /* or NULL */
    size_t mapping_size;
    _Alignas(16) char bytes[];
};

/* Under ASan each allocation is its own block, so that an overrun is seen. */
#if __has_feature(address_sanitizer)
enum { BLOCK_BYTES = 0 };
#else
enum { BLOCK_BYTES = 64 * 1024 };
#endif

static void (*exhaustion_handler)(void) = abort;

void out_of_memory(void) {
    exhaustion_handler();
    abort();
}

void on_out_of_memory(void (*handler)(void)) {
    exhaustion_handler = handler;
}

static char *add_block(Arena *arena, size_t size) {
    ArenaBlock *block = malloc(sizeof *block + size);
    if (!block)
        out_of_memory();
    *block = (ArenaBlock){arena->blocks};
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

void *arena_map(Arena *arena, int file, size_t size, size_t room) {
    void *mapping = mmap(NULL, size + room, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    add_block(arena, 0);
    arena->blocks->mapping = mapping;
    arena->blocks->mapping_size = size + room;
    int access = PROT_READ | (room > 0 ? PROT_WRITE : 0);
    return mmap(mapping, size, access, MAP_PRIVATE | MAP_FIXED, file, 0) == mapping ? mapping
                                                                                    : NULL;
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
    status_set(status, STATUS_INVALID,
               "needs at least %.1f MiB, past the memory limit of %.1f MiB; raise it with --memory",
               wanted / mebibyte, (double)arena->limit / mebibyte);
    memcpy(status->site, MEMORY_LIMIT_SITE, sizeof MEMORY_LIMIT_SITE);
    return false;
}

void arena_adopt(Arena *arena, Arena *other) {
    ArenaBlock **end = &other->blocks;
    while (*end)
        end = &(*end)->previous;
    *end = arena->blocks;
    arena->blocks = other->blocks;
    arena->used += other->used;
    *other = (Arena){.limit = other->limit};
}

void arena_free(Arena *arena) {
    while (arena->blocks) {
        ArenaBlock *block = arena->blocks;
        arena->blocks = block->previous;
        if (block->mapping)
            munmap(block->mapping, block->mapping_size);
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

size_t machine_memory(void) {
    static const char *const limits[] = {"/sys/fs/cgroup/memory.max",
                                         "/sys/fs/cgroup/memory/memory.limit_in_bytes"};
    size_t bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        g_autofree char *text = NULL;
        size_t limit =
            g_file_get_contents(limits[i], &text, NULL, NULL) ? strtoull(text, NULL, 10) : 0;
        bytes = limit > 0 && limit < bytes ? limit : bytes;
    }
    struct rlimit space;
    return getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur < bytes ? space.rlim_cur : bytes;
}

void keep_freed_memory(void) {
    const int kept_bytes = 32 << 20;
    mallopt(M_MMAP_THRESHOLD, kept_bytes);
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_TRIM_THRESHOLD, 4 * kept_bytes);
}
