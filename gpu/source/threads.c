#include "gpu/source/threads.h"

#include <stdlib.h>
#include <string.h>

#include "gpu/source/fiber.h"
#include "gpu/source/traced.h"

_Static_assert((int)MOST_FIBERS >= (int)MAX_BLOCK_THREADS,
               "every thread of a block may wait at once");

typedef struct {
    Dim3 index;
    unsigned fiber;
    const char *waits_at; /* NULL unless it is waiting */
} Thread;

/* Values alternate between two rows, so that a lane may go on to the next shuffle while others
 * have yet to read this one. */
typedef struct {
    unsigned arrived;
    unsigned row;
    float values[2][WARP_THREADS];
} Warp;

SimPosition sim_position;

static struct {
    SimKernel kernel;
    const Launch *launch;
    Status *status;
    unsigned thread_count;
    unsigned started;
    unsigned finished;
    unsigned fibers_used;
    unsigned at_barrier;
    unsigned first_at_barrier;
    Thread threads[MAX_BLOCK_THREADS];
    Warp warps[MAX_BLOCK_THREADS / WARP_THREADS];
    unsigned ready[MAX_BLOCK_THREADS]; /* a ring */
    unsigned ready_head;
    unsigned ready_tail;
} block;

static void report(Cause cause, const char *site, Phrase detail) {
    launch_note(&trace.launch, (Violation){cause, site_named(site)}, "%s", detail.text);
}

static bool has_failed(void) {
    return trace.launch.found.count > 0;
}

static _Noreturn void abandon(void) {
    fiber_yield();
    abort();
}

/* One fiber runs thread after thread until one of them has to wait, so a kernel with no barrier
 * is a plain loop. */
static void run_threads(void) {
    unsigned fiber = block.fibers_used++;
    while (block.started < block.thread_count) {
        trace.thread = block.started++;
        block.threads[trace.thread].fiber = fiber;
        sim_position.thread = block.threads[trace.thread].index;
        block.kernel(block.launch->params);
        block.finished++;
    }
}

static void wait_at(const char *site) {
    block.threads[trace.thread].waits_at = site;
    fiber_yield();
}

static void wake(unsigned thread) {
    if (thread == trace.thread)
        return;
    block.threads[thread].waits_at = NULL;
    block.ready[block.ready_tail++ % MAX_BLOCK_THREADS] = thread;
}

void sim_barrier(const char *site) {
    if (block.at_barrier++ == 0)
        block.first_at_barrier = trace.thread;
    const char *others = block.threads[block.first_at_barrier].waits_at;
    if (others && others != site && strcmp(others, site) != 0)
        report(CAUSE_DIVERGENT_BARRIER, site,
               phrase("thread %u waits here, and thread %u at %s", trace.thread,
                      block.first_at_barrier, others));
    if (block.at_barrier < block.thread_count || has_failed()) {
        wait_at(site);
        return;
    }
    block.at_barrier = 0;
    order_barrier(&trace.block);
    for (unsigned thread = 0; thread < block.thread_count; thread++)
        wake(thread);
}

float sim_shuffle(unsigned mask, float value, int distance, const char *site) {
    unsigned lane = trace.thread % WARP_THREADS;
    unsigned first = trace.thread - lane;
    Warp *warp = &block.warps[first / WARP_THREADS];
    float *values = warp->values[warp->row];
    values[lane] = value;
    warp->arrived |= 1U << lane;
    if (warp->arrived != mask) {
        wait_at(site);
    } else {
        warp->arrived = 0;
        warp->row ^= 1;
        for (unsigned other = 0; other < WARP_THREADS; other++)
            if (mask >> other & 1)
                wake(first + other);
    }
    return values[(lane ^ (unsigned)distance) % WARP_THREADS];
}

void sim_share(void *array, size_t bytes, uint64_t *last_block) {
    if (*last_block != trace.block.serial)
        memory_poison(array, bytes);
    *last_block = trace.block.serial;
}

static void report_stuck(void) {
    unsigned stuck = 0;
    while (!block.threads[stuck].waits_at)
        stuck++;
    report(CAUSE_DIVERGENT_BARRIER, block.threads[stuck].waits_at,
           phrase("thread %u of block %u waits for threads that never come; %u of %u have returned",
                  stuck, (unsigned)trace.block.index, block.finished, block.thread_count));
}

static bool run_block(uint64_t index) {
    order_start(&trace.block, &trace.launch, NULL, index, block.thread_count);
    block.started = block.finished = block.fibers_used = block.at_barrier = 0;
    block.ready_head = block.ready_tail = 0;
    while (block.started < block.thread_count && !has_failed()) {
        if (!fiber_start(block.fibers_used, run_threads))
            return FAIL(block.status, STATUS_IO, "no memory for the simulator's threads");
        fiber_resume(block.fibers_used);
    }
    while (block.ready_head != block.ready_tail && !has_failed()) {
        trace.thread = block.ready[block.ready_head++ % MAX_BLOCK_THREADS];
        sim_position.thread = block.threads[trace.thread].index;
        fiber_resume(block.threads[trace.thread].fiber);
    }
    if (block.finished < block.thread_count && !has_failed())
        report_stuck();
    return !has_failed();
}

static bool run_blocks(const Launch *launch) {
    Dim3 grid = sim_position.grid_size = launch->grid;
    Dim3 size = sim_position.block_size = launch->block;
    block.thread_count = 0;
    for (unsigned z = 0; z < size.z; z++)
        for (unsigned y = 0; y < size.y; y++)
            for (unsigned x = 0; x < size.x; x++)
                block.threads[block.thread_count++] = (Thread){{x, y, z}};
    for (unsigned warp = 0; warp * WARP_THREADS < block.thread_count; warp++)
        block.warps[warp].arrived = 0;
    uint64_t index = 0;
    Dim3 *at = &sim_position.block;
    for (at->z = 0; at->z < grid.z; at->z++)
        for (at->y = 0; at->y < grid.y; at->y++)
            for (at->x = 0; at->x < grid.x; at->x++)
                if (!run_block(index++))
                    return false;
    return true;
}

bool sim_run_grid(SimKernel kernel, const Launch *launch, Status *status) {
    static Timeline *stream;
    if (!stream)
        stream = timeline_new();
    block.kernel = kernel;
    block.launch = launch;
    block.status = status;
    trace.launch = (LaunchCheck){{launch->name}};
    trace.abandon = abandon;
    bool done = launch_has_legal_shape(&trace.launch, launch->grid, launch->block) &&
                launch_has_room(&trace.launch, launch->shared_bytes, DEFAULT_SHARED_BYTES);
    if (done) {
        trace.launch.work = work_start(stream, launch->name, dim3_count(launch->grid));
        done = run_blocks(launch);
        timeline_wait(timeline_of_host(), stream);
    }
    if (has_failed())
        defect_describe(&trace.launch.found.items[0].defect, status);
    arena_free(&trace.launch.arena);
    return done;
}

void sim_free_stacks(void) {
    fiber_free_all();
}
