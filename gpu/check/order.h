/* Which accesses of a launch come before which, by PTX's memory model.
 *
 * A block has one time, which each synchronization advances. Barriers of a whole block or warp only
 * note that time. What else orders threads is rare, and is kept in vector clocks. */
#pragma once

#include "gpu/check/launch.h"
#include "gpu/check/vector_clock.h"
#include "gpu/limits.h"

enum { BLOCK_WARPS = MAX_BLOCK_THREADS / WARP_THREADS };

typedef enum { SCOPE_BLOCK, SCOPE_DEVICE, SCOPES } Scope;

/* What a launch's threads have released through memory. Its blocks must share one core. A zeroed
 * one is empty. */
typedef struct {
    Arena arena;
    struct _GHashTable *by_place;
    LIST(uint32_t) reads_done; /* by block: its last barrier before it signalled */
} Signals;

typedef struct {
    uint32_t sync_time;
    uint32_t exchange_time;          /* of the last shuffle or vote */
    bool has_pairs;                  /* some lanes have synchronized without the rest */
    uint32_t (*pairs)[WARP_THREADS]; /* the time up to which one lane knows another */
} WarpOrder;

typedef struct ThreadOrder ThreadOrder;

/* A zeroed one may be started, again and again. */
typedef struct {
    LaunchCheck *launch;
    Signals *signals;
    uint64_t index;
    uint64_t serial;
    unsigned thread_count;
    uint32_t time;
    uint32_t barrier_time;
    const VectorClock *known; /* to all its threads */
    bool has_clocks;
    bool has_listened; /* for another block's signal */
    ThreadOrder *threads;
    WarpOrder warps[BLOCK_WARPS];
} BlockOrder;

void order_start(BlockOrder *block, LaunchCheck *launch, Signals *signals, uint64_t index,
                 unsigned thread_count);

void order_free(BlockOrder *block);

void signals_free(Signals *signals);

/* Whether the launch has synchronized too much to follow, so that all now counts as ordered. */
bool signals_overflowed(const Signals *signals);

/* Whether what a thread of this launch did at a time comes before what `thread` does now. */
bool order_precedes(const BlockOrder *block, uint64_t serial, unsigned earlier_thread,
                    uint32_t time, unsigned thread);

/* Reads that came before a barrier are done, so a signal after it needs no fence to let another
 * block overwrite what they read. PTX's model does not promise this, but CUB relies on it. */
void order_signal_reads_done(BlockOrder *block);
bool order_read_is_done(const BlockOrder *block, uint64_t serial, uint32_t time);

/* All threads of the block have met. */
void order_barrier(BlockOrder *block);

/* Some lanes of a warp have met. */
void order_warp_sync(BlockOrder *block, unsigned warp, uint32_t lanes, bool are_all);

/* Lanes have traded values, so the loads that made those values are done. */
static inline void order_warp_exchange(BlockOrder *block, unsigned warp) {
    block->warps[warp].exchange_time = ++block->time;
}

/* For barriers of some threads. Returns `gathered` with all that some lanes have done and know. */
const VectorClock *order_arrive(BlockOrder *block, unsigned warp, uint32_t lanes,
                                const VectorClock *gathered);

void order_depart(BlockOrder *block, unsigned warp, uint32_t lanes, const VectorClock *gathered);

/* A fence acquires what the thread's strong reads saw, and its later strong writes release what
 * came before the fence. */
void order_fence(BlockOrder *block, unsigned thread, Scope scope);

/* An atomic or volatile read or write of an address. One that acquires or releases by itself needs
 * no fence. */
void order_observe(BlockOrder *block, unsigned thread, const void *address, Scope scope,
                   bool acquires);
void order_publish(BlockOrder *block, unsigned thread, const void *address, Scope scope,
                   bool releases);
