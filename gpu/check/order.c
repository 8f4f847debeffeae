#include "gpu/check/order.h"

#include <glib.h>
#include <string.h>

enum {
    /* A clock's key is a block's index and one of these, or a thread's number. */
    FIRST_WARP_KEY = MAX_BLOCK_THREADS,
    BLOCK_KEY = FIRST_WARP_KEY + BLOCK_WARPS,
    KEY_BITS = 11,
    MOST_CLOCK_BYTES = 1 << 30,
};

/* What a thread had done and knew at one time. Most fences release nothing, so it becomes a clock
 * only when it must. */
typedef struct {
    const VectorClock *known;
    const VectorClock *known_to_block;
    uint32_t time; /* 0 for none */
    uint32_t warp_time;
    uint32_t barrier_time;
} Snapshot;

struct ThreadOrder {
    const VectorClock *known;
    const VectorClock *observed[SCOPES]; /* a fence of that scope will acquire it */
    Snapshot fenced[SCOPES];
};

typedef struct {
    const void *address;
    uint64_t serial; /* of the block that may acquire it; 0 for any */
    const VectorClock *released;
} Signal;

void order_start(BlockOrder *block, LaunchCheck *launch, Signals *signals, uint64_t index,
                 unsigned thread_count) {
    block->launch = launch;
    block->signals = signals;
    block->index = index;
    block->serial = launch->work.first + index;
    block->thread_count = thread_count;
    block->time = block->barrier_time = 0;
    block->known = NULL;
    block->has_clocks = block->has_listened = false;
    for (unsigned warp = 0; warp * WARP_THREADS < thread_count; warp++)
        block->warps[warp] = (WarpOrder){.pairs = block->warps[warp].pairs};
}

void order_free(BlockOrder *block) {
    g_free(block->threads);
    for (unsigned warp = 0; warp < BLOCK_WARPS; warp++)
        g_free(block->warps[warp].pairs);
    *block = (BlockOrder){0};
}

void signals_free(Signals *signals) {
    g_clear_pointer(&signals->by_place, g_hash_table_unref);
    arena_free(&signals->arena);
    *signals = (Signals){0};
}

bool signals_overflowed(const Signals *signals) {
    return signals->arena.used > MOST_CLOCK_BYTES;
}

static const VectorClock *join(const BlockOrder *block, const VectorClock *one,
                               const VectorClock *other) {
    return signals_overflowed(block->signals)
               ? NULL
               : vector_clock_join(&block->signals->arena, one, other);
}

static const VectorClock *with_time(const BlockOrder *block, const VectorClock *clock, unsigned key,
                                    uint32_t time) {
    return signals_overflowed(block->signals)
               ? NULL
               : vector_clock_raise(&block->signals->arena, clock, block->index << KEY_BITS | key,
                                    time);
}

static ThreadOrder *threads_of(BlockOrder *block) {
    if (!block->threads)
        block->threads = g_new0(ThreadOrder, MAX_BLOCK_THREADS);
    if (!block->has_clocks)
        memset(block->threads, 0, block->thread_count * sizeof *block->threads);
    block->has_clocks = true;
    return block->threads;
}

static bool knows(const VectorClock *clock, uint64_t index, unsigned thread, uint32_t time) {
    uint64_t base = index << KEY_BITS;
    return clock &&
           (vector_clock_get(clock, base | BLOCK_KEY) > time ||
            vector_clock_get(clock, base | (FIRST_WARP_KEY + thread / WARP_THREADS)) > time ||
            vector_clock_get(clock, base | thread) > time);
}

bool order_precedes(const BlockOrder *block, uint64_t serial, unsigned earlier_thread,
                    uint32_t time, unsigned thread) {
    if (serial == block->serial) {
        const WarpOrder *warp = &block->warps[thread / WARP_THREADS];
        if (earlier_thread == thread || time < block->barrier_time)
            return true;
        if (earlier_thread / WARP_THREADS == thread / WARP_THREADS &&
            (time < warp->sync_time ||
             (warp->has_pairs &&
              time < warp->pairs[thread % WARP_THREADS][earlier_thread % WARP_THREADS])))
            return true;
    }
    uint64_t index = serial - block->launch->work.first;
    return block->has_clocks && (knows(block->known, index, earlier_thread, time) ||
                                 knows(block->threads[thread].known, index, earlier_thread, time) ||
                                 signals_overflowed(block->signals));
}

void order_signal_reads_done(BlockOrder *block) {
    Signals *signals = block->signals;
    if (block->barrier_time == 0)
        return;
    while (signals->reads_done.count <= block->index)
        LIST_PUSH(&signals->arena, signals->reads_done, 0);
    signals->reads_done.items[block->index] = block->barrier_time;
}

bool order_read_is_done(const BlockOrder *block, uint64_t serial, uint32_t time) {
    uint64_t index = serial - block->launch->work.first;
    return block->has_listened && index < block->signals->reads_done.count &&
           time < block->signals->reads_done.items[index];
}

void order_barrier(BlockOrder *block) {
    block->barrier_time = ++block->time;
    for (unsigned thread = 0; block->has_clocks && thread < block->thread_count; thread++) {
        block->known = join(block, block->known, block->threads[thread].known);
        block->threads[thread].known = NULL;
    }
}

static void sync_pairs(WarpOrder *warp, uint32_t lanes, uint32_t time) {
    const size_t bytes = WARP_THREADS * sizeof *warp->pairs;
    if (!warp->pairs)
        warp->pairs = g_malloc(bytes);
    if (!warp->has_pairs)
        memset(warp->pairs, 0, bytes);
    warp->has_pairs = true;
    uint32_t joined[WARP_THREADS] = {0};
    EACH_LANE (lane, lanes)
        for (unsigned other = 0; other < WARP_THREADS; other++)
            joined[other] = MAX(joined[other], warp->pairs[lane][other]);
    EACH_LANE (lane, lanes)
        joined[lane] = time;
    EACH_LANE (lane, lanes)
        memcpy(warp->pairs[lane], joined, sizeof joined);
}

void order_warp_sync(BlockOrder *block, unsigned warp, uint32_t lanes, bool are_all) {
    block->time++;
    if (are_all) {
        block->warps[warp].sync_time = block->time;
        block->warps[warp].has_pairs = false;
    } else {
        sync_pairs(&block->warps[warp], lanes, block->time);
    }
    if (!block->has_clocks)
        return;
    ThreadOrder *threads = &block->threads[(size_t)warp * WARP_THREADS];
    const VectorClock *joined = NULL;
    EACH_LANE (lane, lanes)
        joined = join(block, joined, threads[lane].known);
    EACH_LANE (lane, lanes)
        threads[lane].known = joined;
}

static Snapshot take_snapshot(BlockOrder *block, unsigned thread) {
    const WarpOrder *warp = &block->warps[thread / WARP_THREADS];
    Snapshot snapshot = {threads_of(block)[thread].known, block->known, ++block->time,
                         warp->sync_time, block->barrier_time};
    unsigned lane = thread % WARP_THREADS;
    for (unsigned other = 0; warp->has_pairs && other < WARP_THREADS; other++)
        if (warp->pairs[lane][other] > block->barrier_time)
            snapshot.known =
                with_time(block, snapshot.known, thread - lane + other, warp->pairs[lane][other]);
    return snapshot;
}

static const VectorClock *with_snapshot(const BlockOrder *block, const VectorClock *clock,
                                        unsigned thread, const Snapshot *snapshot) {
    clock = join(block, join(block, clock, snapshot->known_to_block), snapshot->known);
    clock = with_time(block, clock, BLOCK_KEY, snapshot->barrier_time);
    if (snapshot->warp_time > snapshot->barrier_time)
        clock =
            with_time(block, clock, FIRST_WARP_KEY + thread / WARP_THREADS, snapshot->warp_time);
    return with_time(block, clock, thread, snapshot->time);
}

const VectorClock *order_arrive(BlockOrder *block, unsigned warp, uint32_t lanes,
                                const VectorClock *gathered) {
    unsigned first = warp * WARP_THREADS;
    if (lanes == UINT32_MAX) {
        for (unsigned lane = 0; lane < WARP_THREADS; lane++)
            gathered = join(block, gathered, threads_of(block)[first + lane].known);
        return with_time(block, gathered, FIRST_WARP_KEY + warp, ++block->time);
    }
    EACH_LANE (lane, lanes) {
        Snapshot snapshot = take_snapshot(block, first + lane);
        gathered = with_snapshot(block, gathered, first + lane, &snapshot);
    }
    return gathered;
}

void order_depart(BlockOrder *block, unsigned warp, uint32_t lanes, const VectorClock *gathered) {
    ThreadOrder *threads = &threads_of(block)[(size_t)warp * WARP_THREADS];
    /* Lanes mostly know the same. */
    const VectorClock *before = NULL;
    const VectorClock *after = gathered;
    EACH_LANE (lane, lanes) {
        if (threads[lane].known != before) {
            before = threads[lane].known;
            after = join(block, gathered, before);
        }
        threads[lane].known = after;
    }
}

void order_fence(BlockOrder *block, unsigned thread, Scope scope) {
    ThreadOrder *own = &threads_of(block)[thread];
    for (Scope each = SCOPE_BLOCK; each <= scope; each++) {
        own->known = join(block, own->known, own->observed[each]);
        own->observed[each] = NULL;
    }
    own->fenced[SCOPE_BLOCK] = own->fenced[scope] = take_snapshot(block, thread);
}

static guint hash_place(const void *signal) {
    const Signal *place = signal;
    return (guint)((uintptr_t)place->address / 4 + place->serial * 0x9e3779b1U);
}

static gboolean is_same_place(const void *one, const void *other) {
    return memcmp(one, other, offsetof(Signal, released)) == 0;
}

static Signal place_of(const BlockOrder *block, const void *address, Scope scope) {
    return (Signal){address, scope == SCOPE_BLOCK ? block->serial : 0};
}

void order_observe(BlockOrder *block, unsigned thread, const void *address, Scope scope,
                   bool acquires) {
    for (Scope each = SCOPE_BLOCK; block->signals->by_place && each <= scope; each++) {
        Signal place = place_of(block, address, each);
        const Signal *signal = g_hash_table_lookup(block->signals->by_place, &place);
        if (!signal)
            continue;
        ThreadOrder *own = &threads_of(block)[thread];
        const VectorClock **clock = acquires ? &own->known : &own->observed[each];
        *clock = join(block, *clock, signal->released);
    }
}

/* A later write keeps what earlier ones released. That can only hide a race, never invent one. */
void order_publish(BlockOrder *block, unsigned thread, const void *address, Scope scope,
                   bool releases) {
    Signals *signals = block->signals;
    if ((!releases && !block->has_clocks) || signals_overflowed(signals))
        return;
    if (!signals->by_place)
        signals->by_place = g_hash_table_new(hash_place, is_same_place);
    for (Scope each = SCOPE_BLOCK; each <= scope; each++) {
        Snapshot snapshot =
            releases ? take_snapshot(block, thread) : block->threads[thread].fenced[each];
        if (snapshot.time == 0)
            continue;
        Signal place = place_of(block, address, each);
        Signal *signal = g_hash_table_lookup(signals->by_place, &place);
        if (!signal) {
            signal = arena_copy(&signals->arena, &place, sizeof place);
            g_hash_table_add(signals->by_place, signal);
        }
        signal->released = with_snapshot(block, signal->released, thread, &snapshot);
    }
}
