/* What is remembered of a region's bytes: which are written, and their last accesses. It finds the
 * races. Several threads may call these at once, for a launch that says that it is parallel. */
#pragma once

#include "gpu/check/order.h"

enum {
    ACCESS_WRITES = 1,
    ACCESS_STRONG = 2,      /* atomic or volatile */
    ACCESS_BLOCK_SCOPE = 4, /* strong only toward its own block */
    ACCESS_SWAPS = 8,       /* a compare-and-swap, which checks what a plain read gave */
    ACCESS_OBSERVES = 16, /* a strong read whose value is used: it follows the writes that it saw */
    ONE_THREAD = 31,      /* as a step */
};

/* The time of an asynchronous write that nothing has waited for. */
#define NOT_YET UINT32_MAX

typedef struct {
    uint64_t serial : 43; /* of its block; 0 for no access */
    uint64_t thread : 11; /* at its first byte */
    uint64_t step : 5;    /* the next thread has the bytes from 1 << step on */
    uint64_t kind : 5;
    uint32_t time;
    Site site;
} Access;

static inline Access access_now(const BlockOrder *block, unsigned thread, unsigned step,
                                unsigned kind, Site site) {
    return (Access){block->serial & 0x7ffffffffff,
                    thread & 0x7ffU,
                    step & 0x1fU,
                    kind & 0x1fU,
                    block->time,
                    site};
}

/* Checks and notes an access that lies within a region. For a read, returns whether all of it
 * was written before. A write may give its `data`, which is then stored too: the launch says
 * whether two threads that store the same race. */
bool shadow_access(BlockOrder *block, Region *region, size_t offset, size_t bytes, Access access,
                   const void *data);

/* Gives the writes to a range that are NOT_YET the block's time. */
void shadow_complete(const BlockOrder *block, Region *region, size_t offset, size_t bytes);

/* One bit for each unwritten byte of at most 64 that do not cross a multiple of 64. `origin` gets
 * what shadow_unwrite was last told there, or 0. */
uint64_t shadow_unwritten(const Region *region, size_t offset, size_t bytes, uint32_t *origin);

/* Marks such bytes as unwritten, since they hold a copy of some that were. */
void shadow_unwrite(Region *region, size_t offset, uint64_t bits, uint32_t origin);

/* For a shared array that the next block takes over: none of it is written. */
void shadow_reset(Region *region);

void shadow_free(Region *region);
