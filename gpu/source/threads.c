#include "gpu/source/threads.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/check/checker.h"
#include "gpu/source/fiber.h"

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
    bool failed;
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

static void report(const char *cause, const char *site, Phrase detail) {
    const char *kernel = block.launch->name;
    status_set(block.status, STATUS_UNSAFE, "%s in %s at %s: %s", cause, kernel, site, detail.text);
    snprintf(block.status->site, sizeof block.status->site, "%s in %s", cause, kernel);
    block.failed = true;
}

static _Noreturn void abandon(const char *cause, const char *site, Phrase detail) {
    report(cause, site, detail);
    fiber_yield();
    abort();
}

/* One fiber runs thread after thread until one of them has to wait, so a kernel with no barrier
 * is a plain loop. */
static void run_threads(void) {
    unsigned fiber = block.fibers_used++;
    while (block.started < block.thread_count) {
        sim_clock.thread = block.started++;
        block.threads[sim_clock.thread].fiber = fiber;
        sim_position.thread = block.threads[sim_clock.thread].index;
        block.kernel(block.launch->params);
        block.finished++;
    }
}

static void wait_at(const char *site) {
    block.threads[sim_clock.thread].waits_at = site;
    fiber_yield();
}

static void wake(unsigned thread) {
    if (thread == sim_clock.thread)
        return;
    block.threads[thread].waits_at = NULL;
    block.ready[block.ready_tail++ % MAX_BLOCK_THREADS] = thread;
}

void sim_barrier(const char *site) {
    if (block.at_barrier++ == 0)
        block.first_at_barrier = sim_clock.thread;
    const char *others = block.threads[block.first_at_barrier].waits_at;
    if (others && others != site && strcmp(others, site) != 0)
        report("divergent barrier", site,
               phrase("thread %u waits here, and thread %u at %s", sim_clock.thread,
                      block.first_at_barrier, others));
    if (block.at_barrier < block.thread_count || block.failed) {
        wait_at(site);
        return;
    }
    block.at_barrier = 0;
    sim_clock.phase++;
    for (unsigned thread = 0; thread < block.thread_count; thread++)
        wake(thread);
}

float sim_shuffle(unsigned mask, float value, int distance, const char *site) {
    unsigned lane = sim_clock.thread % WARP_THREADS;
    unsigned first = sim_clock.thread - lane;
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

void sim_poison(void *address, size_t bytes) {
    uint16_t *words = address;
    for (size_t i = 0; i < bytes / 2; i++)
        words[i] = UNWRITTEN_PATTERN;
}

void sim_share(void *array, size_t bytes, uint64_t *last_block) {
    if (*last_block != sim_clock.block_start)
        sim_poison(array, bytes);
    *last_block = sim_clock.block_start;
}

static void report_stuck(void) {
    unsigned stuck = 0;
    while (!block.threads[stuck].waits_at)
        stuck++;
    report("divergent barrier", block.threads[stuck].waits_at,
           phrase("thread %u of block %u waits for threads that never come; %u of %u have returned",
                  stuck, sim_clock.block, block.finished, block.thread_count));
}

static bool run_block(void) {
    sim_clock.block_start = ++sim_clock.phase;
    block.started = block.finished = block.fibers_used = block.at_barrier = 0;
    block.ready_head = block.ready_tail = 0;
    while (block.started < block.thread_count && !block.failed) {
        if (!fiber_start(block.fibers_used, run_threads))
            return FAIL(block.status, STATUS_IO, "no memory for the simulator's threads");
        fiber_resume(block.fibers_used);
    }
    while (block.ready_head != block.ready_tail && !block.failed) {
        sim_clock.thread = block.ready[block.ready_head++ % MAX_BLOCK_THREADS];
        sim_position.thread = block.threads[sim_clock.thread].index;
        fiber_resume(block.threads[sim_clock.thread].fiber);
    }
    if (block.finished < block.thread_count && !block.failed)
        report_stuck();
    return !block.failed;
}

/* The limits of every GPU from sm_80 on. */
static bool is_legal(Dim3 grid, Dim3 size) {
    bool has_threads = grid.x && grid.y && grid.z && size.x && size.y && size.z;
    return has_threads && grid.x <= INT32_MAX && grid.y <= UINT16_MAX && grid.z <= UINT16_MAX &&
           size.z <= 64 && (double)size.x * size.y * size.z <= MAX_BLOCK_THREADS;
}

bool sim_run_grid(SimKernel kernel, const Launch *launch, Status *status) {
    Dim3 grid = sim_position.grid_size = launch->grid;
    Dim3 size = sim_position.block_size = launch->block;
    block.kernel = kernel;
    block.launch = launch;
    block.status = status;
    block.failed = false;
    if (!is_legal(grid, size)) {
        report("illegal launch", "its launcher",
               phrase("a grid of %ux%ux%u blocks of %ux%ux%u threads", grid.x, grid.y, grid.z,
                      size.x, size.y, size.z));
        return false;
    }
    block.thread_count = 0;
    for (unsigned z = 0; z < size.z; z++)
        for (unsigned y = 0; y < size.y; y++)
            for (unsigned x = 0; x < size.x; x++)
                block.threads[block.thread_count++] = (Thread){{x, y, z}};
    for (unsigned warp = 0; warp * WARP_THREADS < block.thread_count; warp++)
        block.warps[warp].arrived = 0;
    sim_clock.launch_start = sim_clock.phase + 1;
    sim_clock.block = 0;
    sim_clock.abandon = abandon;
    Dim3 *at = &sim_position.block;
    for (at->z = 0; at->z < grid.z; at->z++)
        for (at->y = 0; at->y < grid.y; at->y++)
            for (at->x = 0; at->x < grid.x; at->x++, sim_clock.block++)
                if (!run_block())
                    return false;
    return true;
}

void sim_free_stacks(void) {
    fiber_free_all();
}
