#include "gpu/libs/monitor.h"

#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/files.h"
#include "gpu/check/defect.h"
#include "gpu/check/memory.h"
#include "gpu/log/coverage.h"

static struct {
    bool has_tried;
    GpuLog *log;
    KernelCoverage *coverage; /* or NULL */
} monitor;

static uint64_t hash_text(const char *text, uint64_t seed) {
    return XXH3_64bits_withSeed(text, strlen(text), seed);
}

/* "reduce" of "void (anonymous namespace)::reduce<float, 4>". */
static Phrase plain_name(const char *name) {
    const char *start = name;
    const char *end = name;
    int depth = 0;
    for (const char *next = name; *next; next++) {
        depth += strchr("<(", *next) ? 1 : strchr(">)", *next) ? -1 : 0;
        if (depth > 0 || strchr(">): ", *next))
            continue;
        if (next != end)
            start = next;
        end = next + 1;
    }
    return phrase("%.*s", (int)(end - start), start);
}

/* Without source lines, the copies of an unrolled loop cannot be told from separate defects. */
static uint64_t hash_place(const Phrase *place, uint64_t seed) {
    return hash_text(g_str_has_prefix(place->text, PTX_LINE) ? "" : place->text, seed);
}

static void log_defect(const Defect *defect) {
    uint64_t seed = hash_text(defect->cause, hash_text(defect->kernel, 0));
    /* A race is the same one whichever of its accesses came first. */
    LoggedDefect logged = {.key = hash_place(&defect->place, seed) +
                                  hash_place(&defect->other_place, seed),
                           .is_race = defect->is_race};
    snprintf(logged.kernel, sizeof logged.kernel, "%s", defect->kernel);
    /* A long template must not crowd the place out of the message. The site has the plain name,
     * since a template's instances share their bugs. */
    const size_t longest_name = 160;
    Phrase plain = plain_name(defect->kernel);
    Phrase shortened = phrase("%s<...>", plain.text);
    Defect renamed = *defect;
    renamed.kernel = plain.text;
    Status sited;
    defect_describe(&renamed, &sited);
    renamed.kernel = strlen(defect->kernel) > longest_name ? shortened.text : defect->kernel;
    defect_describe(&renamed, &logged.status);
    memcpy(logged.status.site, sited.site, sizeof sited.site);
    logged.status.trace = sited.trace;
    gpu_log_add(monitor.log, &logged);
}

bool monitor_attach(GpuLog *log, Status *status) {
    const char *path = log->settings.coverage_path;
    KernelCoverage *coverage = *path ? kernel_coverage_open(path, status) : NULL;
    if (*path && !coverage)
        return false;
    monitor.has_tried = true;
    monitor.log = log;
    monitor.coverage = coverage;
    defects_listen(log_defect);
    return true;
}

static bool open_files(Status *status) {
    const char *path = getenv(GPU_LOG_VARIABLE);
    if (!path)
        return FAIL(status, STATUS_MISSING, "opsieve did not start this process");
    GpuLog *log = gpu_log_open(path, status);
    if (log && monitor_attach(log, status))
        return true;
    gpu_log_close(log);
    return false;
}

bool monitor_connect(void) {
    if (monitor.has_tried)
        return monitor.log != NULL;
    monitor.has_tried = true;
    Status status;
    if (!open_files(&status)) {
        fprintf(stderr,
                "opsieve: the simulated GPU is off: %s; run the program as `opsieve sanitize -- "
                "PROGRAM`\n",
                status.message);
        return false;
    }
    return true;
}

bool monitor_checks(void) {
    return monitor_connect() && monitor.log->settings.checks;
}

static bool notes_coverage(void) {
    return monitor_connect() && monitor.log->settings.notes_coverage;
}

static void note_lines(const BasicBlock *block) {
    for (size_t i = 0; monitor.coverage && i < block->line_count; i++)
        kernel_coverage_note_line(monitor.coverage, block->lines[i].file, block->lines[i].line,
                                  block->has_run);
}

void monitor_note_module(Module *module) {
    Kernel *kernel;
    for (size_t index = 0;
         notes_coverage() && monitor.coverage && (kernel = module_kernel_at(module, index));
         index++) {
        if (!kernel_coverage_add(monitor.coverage, kernel_name(kernel)) ||
            !module_has_lines(module))
            continue;
        Status ignored;
        size_t count = 0;
        BasicBlock *const *blocks =
            kernel_prepare(kernel, &ignored) ? kernel_blocks(kernel, &count) : NULL;
        for (size_t i = 0; i < count; i++)
            note_lines(blocks[i]);
    }
}

static void note_blocks(const Kernel *kernel) {
    size_t count;
    BasicBlock *const *blocks = kernel_blocks(kernel, &count);
    for (size_t i = 0; i < count; i++) {
        BasicBlock *block = blocks[i];
        if (!block->has_run)
            continue;
        if (!block->was_noted)
            note_lines(block);
        monitor.log->basic_blocks[block->id % BLOCK_FLAGS] = true;
        block->was_noted = true;
        block->has_run = false;
    }
}

static bool is_chosen(const KernelTraits *traits, const char *pattern) {
    return !*pattern || name_matches(traits->name, pattern) ||
           name_matches(plain_name(traits->name).text, pattern) ||
           name_matches(traits->symbol, pattern);
}

/* Counts a launch, and returns whether it is to be checked. */
static bool start_launch(const KernelTraits *traits) {
    GpuLog *log = monitor.log;
    const GpuSettings *settings = &log->settings;
    uint64_t earlier = monitor.coverage ? kernel_coverage_count(monitor.coverage, traits->name) : 0;
    bool is_checked = settings->checks && is_chosen(traits, settings->kernels) &&
                      (settings->first_launches == 0 || earlier < settings->first_launches);
    g_strlcpy(log->last_kernel, traits->name, sizeof log->last_kernel);
    log->launches++;
    log->checked_launches += is_checked;
    return is_checked;
}

GridEnd monitor_launch(GridLaunch launch) {
    if (!monitor_connect())
        return GRID_UNSUPPORTED;
    /* grid_run reports a kernel that cannot be read. */
    Status ignored;
    const KernelTraits *traits = kernel_prepare(launch.kernel, &ignored);
    launch.is_checked = traits && start_launch(traits);
    launch.tolerance = monitor.log->settings.tolerance;
    launch.cores = monitor.log->settings.cores;
    launch.timeout = monitor.log->settings.timeout;
    launch.last_block_end = &monitor.log->last_block_end;
    GridEnd end = grid_run(&launch);
    if (traits && notes_coverage())
        note_blocks(launch.kernel);
    monitor.log->has_faulted |= end >= GRID_ILLEGAL_ADDRESS && end <= GRID_TIMED_OUT;
    if (end != GRID_FINISHED)
        memory_count_all_as_written();
    return end;
}

void monitor_note_stand_in(const char *call) {
    gpu_log_note_stand_in(monitor.log, call);
    if (monitor.coverage)
        kernel_coverage_note_line(monitor.coverage, call, STAND_IN_LINE, true);
}

void monitor_unsupported(const char *subject, const char *reason) {
    if (!monitor_connect())
        return;
    memory_count_all_as_written();
    LoggedDefect logged = {.key = hash_text(reason, hash_text(subject, 0))};
    snprintf(logged.kernel, sizeof logged.kernel, "%s", subject);
    status_set(&logged.status, STATUS_UNSUPPORTED, "cannot simulate %s: %s", logged.kernel, reason);
    gpu_log_add(monitor.log, &logged);
}
