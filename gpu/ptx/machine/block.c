#include "gpu/ptx/machine/block.h"

#include "gpu/ptx/machine/barrier.h"
#include "gpu/ptx/machine/frame.h"
#include "gpu/ptx/machine/report.h"
#include "gpu/ptx/machine/warp.h"

enum { ARRAY_ALIGNMENT = 64, MOST_SPARE_BLOCKS = 64, ROUNDS_A_TURN = 64 };

/* Small launches come by the thousand, and must not each allocate their registers. */
static struct {
    pthread_mutex_t lock;
    Block *blocks[MOST_SPARE_BLOCKS];
    size_t count;
} spare = {PTHREAD_MUTEX_INITIALIZER};

static size_t padded(size_t bytes) {
    return (bytes + ARRAY_ALIGNMENT - 1) / ARRAY_ALIGNMENT * ARRAY_ALIGNMENT;
}

static void lay_out_shared(Block *block) {
    const Kernel *kernel = block->run->kernel;
    block->array_count = kernel->shared.count;
    block->arrays = g_new(Region, block->array_count);
    size_t total = 0;
    for (size_t i = 0; i < block->array_count; i++) {
        const SharedArray *array = &kernel->shared.items[i];
        size_t bytes = array->window == DYNAMIC_WINDOW ? block->run->request->dynamic_shared_bytes
                                                       : array->bytes;
        block->arrays[i] = (Region){NULL, bytes, padded(bytes), MEMORY_SHARED};
        /* Cooperative groups count on the system to zero it. */
        block->arrays[i].counts_as_written = array->window == RESERVED_WINDOW;
        total += padded(bytes);
    }
    char *next = block->shared_memory = g_aligned_alloc(1, total + 1, ARRAY_ALIGNMENT);
    for (size_t i = 0; i < block->array_count; next += block->arrays[i++].capacity)
        block->arrays[i].start = next;
}

Block *block_take(Run *run) {
    pthread_mutex_lock(&spare.lock);
    Block *block = spare.count > 0 ? spare.blocks[--spare.count] : g_new0(Block, 1);
    pthread_mutex_unlock(&spare.lock);
    block->run = run;
    block->warp_count = (run->block_threads + WARP_THREADS - 1) / WARP_THREADS;
    lay_out_shared(block);
    return block;
}

static void abandon_lanes(Block *block) {
    EACH_LANE (index, block->live_warps) {
        Warp *warp = &block->warps[index];
        for (const Group *group = warp->parked; group < warp->parked + warp->parked_count; group++)
            for (Frame *frame = group->frame, *caller; frame; frame = caller) {
                caller = frame->caller;
                frame_leave(block, frame, group->lanes);
            }
    }
    block->live_warps = 0;
}

void block_give_back(Block *block) {
    abandon_lanes(block);
    for (size_t i = 0; i < block->array_count; i++)
        shadow_free(&block->arrays[i]);
    g_free(block->arrays);
    g_aligned_free(block->shared_memory);
    pthread_mutex_lock(&spare.lock);
    bool is_kept = spare.count < MOST_SPARE_BLOCKS;
    if (is_kept)
        spare.blocks[spare.count++] = block;
    pthread_mutex_unlock(&spare.lock);
    if (is_kept)
        return;
    frames_free_spare(block);
    order_free(&block->order);
    for (size_t i = 0; i < BLOCK_WARPS; i++)
        g_clear_pointer(&block->warps[i].copies, g_array_unref);
    g_free(block);
}

static void start_warp(Block *block, unsigned index) {
    const Run *run = block->run;
    Warp *warp = &block->warps[index];
    unsigned threads = MIN(WARP_THREADS, run->block_threads - index * WARP_THREADS);
    warp->live = UINT32_MAX >> (WARP_THREADS - threads);
    warp->index = index;
    warp->block = block;
    warp->is_checked = run->request->is_checked;
    warp->has_taints = false;
    warp->laps = warp->last_store_lanes = warp->last_loop_site = 0;
    warp->polled = warp->last_polled = warp->clock = 0;
    warp->posted.taint = (Taint){0};
    if (warp->copies)
        g_array_set_size(warp->copies, 0);
    const Function *kernel = run->kernel->function;
    warp->parked[0] =
        (Group){frame_enter(warp, kernel, NULL, warp->live), kernel->code.items, warp->live};
    warp->parked_count = 1;
}

void block_start(Block *block, Signals *signals, uint64_t index) {
    Run *run = block->run;
    Dim3 grid = run->request->grid;
    block->index = index;
    block->position = (Dim3){(unsigned)(index % grid.x), (unsigned)(index / grid.x % grid.y),
                             (unsigned)(index / grid.x / grid.y)};
    block->live_warps = UINT32_MAX >> (BLOCK_WARPS - block->warp_count);
    block->used_barriers = 0;
    block->leaver_store = NULL;
    order_start(&block->order, &run->check, signals, index, block->warp_count * WARP_THREADS);
    for (size_t i = 0; i < block->array_count; i++) {
        Region *array = &block->arrays[i];
        if (array->counts_as_written)
            memset(array->start, 0, array->capacity);
        else
            memory_poison(array->start, array->capacity);
        shadow_reset(array);
    }
    for (unsigned warp = 0; warp < block->warp_count; warp++)
        start_warp(block, warp);
}

BlockPause block_run(Block *block) {
    unsigned waiting_rounds = 0;
    for (unsigned round = 0; round < ROUNDS_A_TURN; round++) {
        bool pauses[WARP_SPINNING + 1] = {false};
        bool has_opened = false;
        block->has_signalled = false;
        EACH_LANE (index, block->live_warps) {
            Warp *warp = &block->warps[index];
            pauses[warp_run(warp)] = true;
            if (!warp->live)
                block->live_warps &= ~(1U << index);
            has_opened |= block->used_barriers && barriers_open(block);
        }
        if (!block->live_warps || block->run->end != GRID_FINISHED)
            return BLOCK_DONE;
        bool has_moved = has_opened || pauses[WARP_YIELDED];
        if (!has_moved && !pauses[WARP_SPINNING]) {
            barriers_report_deadlock(block);
            return BLOCK_DONE;
        }
        waiting_rounds += pauses[WARP_SPINNING];
        if (!has_moved && !block->has_signalled && round > 0)
            return BLOCK_STALLED;
    }
    return waiting_rounds > ROUNDS_A_TURN / 2 ? BLOCK_STALLED : BLOCK_BUSY;
}

void block_report_endless(const Block *block, double seconds) {
    const Warp *looping = &block->warps[first_lane(block->live_warps)];
    EACH_LANE (index, block->live_warps)
        if (!looping->last_loop_site)
            looping = &block->warps[index];
    warp_note(looping, first_lane(looping->live),
              (Violation){CAUSE_ENDLESS, looping->last_loop_site, 0, block->index},
              "is still running, and no block has ended for %g s", seconds);
    run_stop(block->run, GRID_TIMED_OUT);
}
