/* Memory that is freed all at once, and lists that grow in it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#include "base/status.h"

typedef struct ArenaBlock ArenaBlock;

/* A zeroed Arena is empty and has no limit. */
typedef struct {
    ArenaBlock *blocks;
    char *next;
    size_t room;
    size_t used;
    size_t limit; /* bytes that arena_admit allows; 0 for no limit */
} Arena;

/* Returns `size` uninitialized bytes, aligned for any type. Calls out_of_memory if the system has
 * none, so a size that comes from a file goes through arena_admit first. */
void *arena_take(Arena *arena, size_t size) __attribute__((returns_nonnull));

/* As arena_take, zeroed. */
void *arena_zeroed(Arena *arena, size_t size) __attribute__((returns_nonnull));

/* Returns a copy of `size` bytes. */
void *arena_copy(Arena *arena, const void *source, size_t size) __attribute__((returns_nonnull));

/* Maps the first `size` bytes of an open file to be read, or returns NULL with the cause in errno.
 * They do not count toward the limit, since the system can drop them. The `room` bytes after them
 * can be written. */
void *arena_map(Arena *arena, int file, size_t size, size_t room);

/* Returns a formatted string. */
char *arena_format(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Fails, as STATUS_INVALID, if `count` items of `size` bytes would pass the arena's limit. */
bool arena_admit(const Arena *arena, size_t count, size_t size, Status *status);

/* Takes over all that `other` holds, which is then empty. */
void arena_adopt(Arena *arena, Arena *other);

/* Frees everything. The arena stays usable and keeps its limit. */
void arena_free(Arena *arena);

/* Returns `items`, moved if need be to where one more fits. For LIST_PUSH. */
void *arena_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size)
    __attribute__((returns_nonnull));

#define ARENA_NEW(arena, Type, count) ((Type *)arena_zeroed(arena, sizeof(Type) * (size_t)(count)))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A zeroed list is empty. Pushing may move the items. */
#define LIST(Type)                                                                                 \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

#define LIST_PUSH(arena, list, item)                                                               \
    do {                                                                                           \
        (list).items =                                                                             \
            arena_grow(arena, (list).items, (list).count, &(list).capacity, sizeof *(list).items); \
        (list).items[(list).count] = (item);                                                       \
        (list).count++;                                                                            \
    } while (0)

#define LIST_REMOVE(list, index)                                                                   \
    do {                                                                                           \
        for (size_t moved_ = (index) + 1; moved_ < (list).count; moved_++)                         \
            (list).items[moved_ - 1] = (list).items[moved_];                                       \
        (list).count--;                                                                            \
    } while (0)

/* Gives a list that was copied by assignment items of its own. */
#define LIST_DETACH(arena, list)                                                                   \
    do {                                                                                           \
        (list).items = arena_copy(arena, (list).items, (list).count * sizeof *(list).items);       \
        (list).capacity = (list).count;                                                            \
    } while (0)

#define LIST_SORT(list, compare)                                                                   \
    ((list).count > 0 ? qsort((list).items, (list).count, sizeof *(list).items, compare) : (void)0)

/* Points `item` at each item in turn. */
#define LIST_EACH(item, list)                                                                      \
    for (__typeof__(*(list).items) *item = (list).items;                                           \
         (list).count > 0 && (item) < (list).items + (list).count; (item)++)

/* Calls the handler, which must not return. With none, it aborts. */
_Noreturn void out_of_memory(void);

/* Sets that handler, for the whole process. */
void on_out_of_memory(void (*handler)(void));

/* The bytes of memory that the machine has, or the container or `ulimit -v` if that is less. */
size_t machine_memory(void);

/* For a program's start. Each case frees all its memory, which glibc would otherwise hand back and
 * fault in again. */
void keep_freed_memory(void);
