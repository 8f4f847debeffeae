#include "gpu/ptx/grid.h"

#include <fenv.h>
#include <sched.h>

#include "base/clock.h"
#include "gpu/ptx/machine/block.h"
#include "gpu/ptx/machine/report.h"
#include "gpu/ptx/machine/special.h"

enum { MOST_CORES = 64, MOST_RESIDENT_BYTES = 1 << 30 };

/* To start threads takes about a tenth of this. */
#define SECONDS_ON_ONE_CORE 5e-4

typedef struct {
    Run run;
    uint64_t block_count;
    _Atomic uint64_t next_block;
} Grid;

/* The blocks that one core has started and not finished. It has several only if they wait for
 * others. */
typedef struct {
    Grid *grid;
    Signals signals;
    GPtrArray *resident;
} Core;

size_t grid_most_shared_bytes(unsigned architecture) {
    bool is_large = architecture == 90 || architecture / 10 == 10 || architecture / 10 == 11;
    return (size_t)(is_large ? 227 : architecture <= 80 || architecture == 87 ? 163 : 99) << 10;
}

unsigned grid_occupancy(size_t block_threads, size_t shared_bytes, unsigned architecture) {
    size_t warps = (MAX(block_threads, 1) + WARP_THREADS - 1) / WARP_THREADS;
    size_t by_memory = (grid_most_shared_bytes(architecture) + RESERVED_SHARED_BYTES) /
                       (shared_bytes + RESERVED_SHARED_BYTES);
    size_t by_threads =
        block_threads > MAX_BLOCK_THREADS ? 0 : MULTIPROCESSOR_THREADS / WARP_THREADS / warps;
    return (unsigned)MIN(MIN(by_threads, by_memory), MULTIPROCESSOR_BLOCKS);
}

/* A real GPU holds more blocks at once than this one claims to, and programs may count on that. */
static size_t most_resident(const Run *run) {
    const Kernel *kernel = run->kernel;
    size_t bytes =
        sizeof(Block) + kernel->traits.shared_bytes + run->request->dynamic_shared_bytes +
        (run->block_threads / WARP_THREADS + 1) * (size_t)kernel->function->register_bytes;
    return MAX(MOST_RESIDENT_BYTES / bytes, (size_t)MULTIPROCESSORS * MULTIPROCESSOR_BLOCKS);
}

static bool start_next(Core *core, Block *block) {
    uint64_t index = core->grid->next_block++;
    if (index < core->grid->block_count)
        block_start(block, &core->signals, index);
    return index < core->grid->block_count;
}

static void admit(Core *core, size_t count) {
    Grid *grid = core->grid;
    for (; count > 0 && grid->next_block < grid->block_count &&
           core->resident->len < most_resident(&grid->run);
         count--) {
        Block *block = block_take(&grid->run);
        if (start_next(core, block))
            g_ptr_array_add(core->resident, block);
        else
            block_give_back(block);
    }
}

/* Gives each resident block a turn. Returns false once there is no more to do. */
static bool run_round(Core *core) {
    Grid *grid = core->grid;
    double timeout = grid->run.request->timeout;
    _Atomic double *last_end = grid->run.request->last_block_end;
    bool are_all_stalled = true;
    for (guint i = 0; i < core->resident->len && grid->run.end == GRID_FINISHED; i++) {
        Block *block = core->resident->pdata[i];
        BlockPause pause = block_run(block);
        are_all_stalled &= pause == BLOCK_STALLED;
        if (pause == BLOCK_DONE)
            atomic_store_explicit(last_end, clock_seconds(), memory_order_relaxed);
        else if (timeout > 0 && clock_seconds() - *last_end > timeout)
            block_report_endless(block, timeout);
        if (pause == BLOCK_DONE && (grid->run.end != GRID_FINISHED || !start_next(core, block)))
            block_give_back(g_ptr_array_remove_index(core->resident, i--));
    }
    if (are_all_stalled)
        admit(core, core->resident->len / 2 + 1);
    return core->resident->len > 0 && grid->run.end == GRID_FINISHED;
}

static void *finish_core(void *state) {
    Core *core = state;
    while (run_round(core))
        continue;
    for (guint i = 0; i < core->resident->len; i++)
        block_give_back(core->resident->pdata[i]);
    g_ptr_array_unref(core->resident);
    signals_free(&core->signals);
    return NULL;
}

static unsigned useful_cores(const Grid *grid) {
    cpu_set_t allowed;
    unsigned cores = grid->run.request->cores;
    if (cores == 0)
        cores = sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : (unsigned)CPU_COUNT(&allowed);
    uint64_t left = grid->block_count - MIN(grid->next_block, grid->block_count);
    return (unsigned)MIN(MIN(cores, MOST_CORES), left + 1);
}

/* Blocks that may talk to each other keep to one core, so that each run gives the same result. */
static void run_blocks(Grid *grid) {
    Core cores[MOST_CORES];
    pthread_t threads[MOST_CORES];
    unsigned started = 1;
    cores[0] = (Core){grid, .resident = g_ptr_array_new()};
    double start = clock_seconds();
    *grid->run.request->last_block_end = start;
    bool has_more;
    while ((has_more = run_round(&cores[0])) && clock_seconds() - start < SECONDS_ON_ONE_CORE)
        continue;
    unsigned wanted = has_more && !grid->run.kernel->synchronizes ? useful_cores(grid) : 1;
    grid->run.check.is_parallel = wanted > 1;
    for (; started < wanted; started++) {
        cores[started] = (Core){grid, .resident = g_ptr_array_new()};
        if (pthread_create(&threads[started], NULL, finish_core, &cores[started]) != 0) {
            g_ptr_array_unref(cores[started].resident);
            break;
        }
    }
    finish_core(&cores[0]);
    while (started > 1)
        pthread_join(threads[--started], NULL);
}

static GridEnd check_configuration(Run *run) {
    const GridLaunch *launch = run->request;
    const Function *function = run->kernel->function;
    LaunchCheck *check = &run->check;
    if (!launch_has_legal_shape(check, launch->grid, launch->block))
        return GRID_BAD_CONFIGURATION;
    Dim3 required = function->required_block;
    if (run->block_threads > function->most_threads ||
        (required.x && memcmp(&required, &launch->block, sizeof required) != 0)) {
        launch_refuse(check, phrase("blocks of %u threads, where the kernel was built for %u",
                                    run->block_threads, function->most_threads));
        return GRID_BAD_CONFIGURATION;
    }
    size_t fixed = run->kernel->traits.shared_bytes;
    size_t shared = fixed + MIN(launch->dynamic_shared_bytes, SIZE_MAX / 2);
    size_t most = launch->most_dynamic_shared_bytes ? fixed + launch->most_dynamic_shared_bytes
                                                    : DEFAULT_SHARED_BYTES;
    if (!launch_has_room(check, shared, most))
        return GRID_TOO_MUCH_SHARED_MEMORY;
    unsigned held = MULTIPROCESSORS *
                    grid_occupancy(run->block_threads, shared, function->module->architecture);
    if (!launch->is_cooperative || dim3_count(launch->grid) <= held)
        return GRID_FINISHED;
    launch_refuse(check, phrase("a cooperative grid of more than the %u blocks that fit", held));
    return GRID_TOO_LARGE_TO_COOPERATE;
}

static void run_grid(Grid *grid) {
    const size_t workspace_bytes = 8;
    const GridLaunch *launch = grid->run.request;
    Work *work = &grid->run.check.work;
    *work = work_start(launch->stream, work->name, grid->block_count);
    Region *workspace =
        launch->is_cooperative ? region_allocate(MEMORY_VARIABLE, workspace_bytes) : NULL;
    special_set_grid_workspace(workspace ? workspace->start : NULL);
    /* The program may have set its own rounding, or flush subnormals. */
    fenv_t programs;
    fegetenv(&programs);
    fesetenv(FE_DFL_ENV);
    run_blocks(grid);
    fesetenv(&programs);
    if (workspace)
        region_free(workspace);
}

GridEnd grid_run(const GridLaunch *launch) {
    Status status;
    const KernelTraits *traits = kernel_prepare(launch->kernel, &status);
    Grid grid = {{launch, launch->kernel, (unsigned)dim3_count(launch->block),
                  .check = {{traits ? traits->name : kernel_name(launch->kernel)},
                            .tolerance = launch->tolerance}},
                 dim3_count(launch->grid)};
    if (!traits)
        launch_note(&grid.run.check, (Violation){CAUSE_UNSUPPORTED}, "%s", status.message);
    grid.run.end = traits ? check_configuration(&grid.run) : GRID_UNSUPPORTED;
    if (grid.run.end == GRID_FINISHED)
        run_grid(&grid);
    launch_finish(&grid.run.check);
    return grid.run.end;
}
