/* The memory of a simulated GPU. A device address is the host's own, so the host can copy to it
 * directly. Callers take turns: only region_near may be called from several threads at once. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/status.h"

typedef enum {
    MEMORY_DEVICE, /* unwritten at first */
    MEMORY_HEAP,   /* likewise, from malloc in a kernel */
    MEMORY_MANAGED,
    MEMORY_PINNED,
    MEMORY_REGISTERED, /* the program's own, lent to the device */
    MEMORY_VARIABLE,   /* of a module; zero at first */
    MEMORY_SHARED,     /* an array of one block; unwritten at first */
    MEMORY_LOCAL,      /* of one thread, and only named in reports */
} MemoryKind;

typedef struct ShadowPage ShadowPage;

/* One allocation. */
typedef struct Region {
    char *start;
    size_t bytes;
    size_t capacity; /* what can be touched without harm to the host */
    MemoryKind kind;
    bool is_freed;
    bool counts_as_written; /* since some of its writers are not seen */
    ShadowPage *pages;      /* made when it is first checked */
    struct Region *next_freed;
} Region;

/* Whether a region, which may be NULL, is live and holds all of a range. */
static inline bool region_holds(const Region *region, const void *address, size_t bytes) {
    if (!region || region->is_freed)
        return false;
    size_t offset = (uintptr_t)address - (uintptr_t)region->start;
    return offset <= region->bytes && bytes <= region->bytes - offset;
}

static inline bool region_is_on_host(const Region *region) {
    return region->kind == MEMORY_PINNED || region->kind == MEMORY_REGISTERED;
}

/* Returns a region that starts on a multiple of 1024, or NULL if the machine has no room. */
Region *region_allocate(MemoryKind kind, size_t bytes);

/* Makes a MEMORY_REGISTERED region of memory that the program has. */
Region *region_register(void *start, size_t bytes);

/* Frees a region. It is remembered for a while, so that a later use is told from a stray one. */
void region_free(Region *region);

/* For a pool that hands a buffer out again: it now has `bytes`, none of them written. */
void region_reuse(Region *region, size_t bytes);

/* The region, freed or not, that an address lies in or nearest to. NULL if it is far from all. */
Region *region_near(const void *address);

/* The live region that holds all of a range, or NULL. */
Region *region_holding(const void *address, size_t bytes);

/* Whether an address lies where regions are allocated, and so is not the host's. */
bool memory_is_simulated(const void *address);

/* Fills an even number of bytes with UNWRITTEN_PATTERN. */
void memory_poison(void *address, size_t bytes);

/* After work that could not be done: what it should have written is no second defect. */
void memory_count_all_as_written(void);

/* The bytes of all live regions. */
size_t memory_in_use(void);
