#include "gpu/check/launch.h"

#include <glib.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

static const struct {
    const char *name;
    StatusCode code;
    bool is_race;
} CAUSES[] = {
    [CAUSE_OUT_OF_BOUNDS] = {"access out of bounds", STATUS_UNSAFE},
    [CAUSE_USE_AFTER_FREE] = {"use after free", STATUS_UNSAFE},
    [CAUSE_MISALIGNED] = {"misaligned access", STATUS_UNSAFE},
    [CAUSE_UNWRITTEN] = {"read of unwritten memory", STATUS_UNSAFE},
    [CAUSE_SHARED_RACE] = {"shared-memory race", STATUS_UNSAFE, true},
    [CAUSE_BLOCK_RACE] = {"race within a block", STATUS_UNSAFE, true},
    [CAUSE_GRID_RACE] = {"race between blocks", STATUS_UNSAFE, true},
    [CAUSE_STREAM_RACE] = {"race between streams", STATUS_UNSAFE, true},
    [CAUSE_DIVERGENT_BARRIER] = {"divergent barrier", STATUS_UNSAFE},
    [CAUSE_WRONG_MASK] = {"wrong shuffle mask", STATUS_UNSAFE},
    [CAUSE_ILLEGAL_LAUNCH] = {"illegal launch", STATUS_UNSAFE},
    [CAUSE_ASSERTION] = {"failed assertion", STATUS_UNSAFE},
    [CAUSE_TRAP] = {"trap", STATUS_UNSAFE},
    [CAUSE_ENDLESS] = {"endless kernel", STATUS_TIMEOUT},
    [CAUSE_UNSUPPORTED] = {"code that cannot be simulated", STATUS_UNSUPPORTED},
};

static Found *find_alike(const LaunchCheck *launch, Violation violation) {
    LIST_EACH (found, launch->found) {
        Violation known = found->violation;
        if (known.cause == violation.cause &&
            ((known.site == violation.site && known.other_site == violation.other_site) ||
             (known.site == violation.other_site && known.other_site == violation.site)))
            return found;
    }
    return NULL;
}

bool launch_wants(LaunchCheck *launch, Violation violation) {
    pthread_mutex_lock(&launch->lock);
    const Found *alike = find_alike(launch, violation);
    bool wants = !alike || violation.block < alike->violation.block;
    pthread_mutex_unlock(&launch->lock);
    return wants;
}

void launch_note(LaunchCheck *launch, Violation violation, const char *format, ...) {
    Found found = {violation,
                   {CAUSES[violation.cause].code, CAUSES[violation.cause].name, launch->work.name,
                    site_text(violation.site), site_text(violation.other_site),
                    .is_race = CAUSES[violation.cause].is_race}};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(found.defect.detail, sizeof found.defect.detail, format, arguments);
    va_end(arguments);
    pthread_mutex_lock(&launch->lock);
    Found *alike = find_alike(launch, violation);
    bool replaces = alike && violation.block < alike->violation.block;
    if (replaces)
        LIST_REMOVE(launch->found, (size_t)(alike - launch->found.items));
    if (replaces || !alike)
        LIST_PUSH(&launch->arena, launch->found, found);
    pthread_mutex_unlock(&launch->lock);
}

Phrase launch_thread_text(const LaunchCheck *launch, uint64_t block, unsigned thread) {
    return launch->is_transfer ? phrase("it")
                               : phrase("thread %u of block %" PRIu64, thread, block);
}

Phrase region_place_text(const Region *region, const void *address) {
    static const char *const NOUNS[] = {
        [MEMORY_DEVICE] = "buffer",        [MEMORY_MANAGED] = "managed buffer",
        [MEMORY_PINNED] = "pinned buffer", [MEMORY_REGISTERED] = "registered buffer",
        [MEMORY_VARIABLE] = "variable",    [MEMORY_SHARED] = "shared array",
        [MEMORY_HEAP] = "heap buffer",     [MEMORY_LOCAL] = "local frame",
    };
    if (!region)
        return (uintptr_t)address >> 32
                   ? phrase("an address that is in no memory of the device")
                   : phrase("the address %#" PRIxPTR ", which is in no memory of the device",
                            (uintptr_t)address);
    return phrase("byte %" PRIdPTR " of a %s%s of %zu", (intptr_t)address - (intptr_t)region->start,
                  region->is_freed ? "freed " : "", NOUNS[region->kind], region->bytes);
}

void launch_note_bad_access(LaunchCheck *launch, Violation violation, unsigned thread, bool writes,
                            const Region *region, const void *address, size_t bytes) {
    size_t offset = region ? (uintptr_t)address - (uintptr_t)region->start : 0;
    bool starts_inside = region && offset < region->bytes;
    violation.cause = CAUSE_OUT_OF_BOUNDS;
    if (starts_inside && region->is_freed)
        violation.cause = CAUSE_USE_AFTER_FREE;
    else if (starts_inside && bytes <= region->bytes - offset)
        violation.cause = CAUSE_MISALIGNED;
    if (!launch_wants(launch, violation))
        return;
    bool needs_size = starts_inside && !region->is_freed;
    launch_note(launch, violation, "%s %s %s%s",
                launch_thread_text(launch, violation.block, thread).text,
                writes ? "writes" : "reads", needs_size ? phrase("%zu bytes at ", bytes).text : "",
                region_place_text(region, address).text);
}

bool launch_refuse(LaunchCheck *launch, Phrase reason) {
    launch_note(launch, (Violation){CAUSE_ILLEGAL_LAUNCH, site_named("its launcher")}, "%s",
                reason.text);
    return false;
}

bool launch_has_legal_shape(LaunchCheck *launch, Dim3 grid, Dim3 block) {
    bool has_threads = grid.x && grid.y && grid.z && block.x && block.y && block.z;
    return (has_threads && grid.x <= INT32_MAX && grid.y <= MAX_GRID_HEIGHT &&
            grid.z <= MAX_GRID_HEIGHT && block.z <= MAX_BLOCK_DEPTH &&
            (double)block.x * block.y * block.z <= MAX_BLOCK_THREADS) ||
           launch_refuse(launch, phrase("a grid of %ux%ux%u blocks of %ux%ux%u threads", grid.x,
                                        grid.y, grid.z, block.x, block.y, block.z));
}

bool launch_has_room(LaunchCheck *launch, size_t shared_bytes, size_t most_bytes) {
    return shared_bytes <= most_bytes ||
           launch_refuse(launch, phrase("%zu bytes of shared memory, where a block may have %zu",
                                        shared_bytes, most_bytes));
}

/* A read that comes too early also finds nothing written, and once threads have parted at a
 * barrier, the later barriers of their block match wrongly. */
static bool follows_from(const Found *effect, const Found *reason) {
    Violation seen = effect->violation;
    if (reason->defect.is_race)
        return seen.cause == CAUSE_UNWRITTEN &&
               (seen.site == reason->violation.site || seen.site == reason->violation.other_site);
    return reason->violation.cause == CAUSE_DIVERGENT_BARRIER && reason < effect &&
           seen.block == reason->violation.block &&
           (seen.cause == CAUSE_DIVERGENT_BARRIER || seen.cause == CAUSE_SHARED_RACE ||
            seen.cause == CAUSE_BLOCK_RACE || seen.cause == CAUSE_UNWRITTEN);
}

static gint compare_blocks(gconstpointer one, gconstpointer other, gpointer unused) {
    (void)unused;
    uint64_t blocks[] = {((const Found *)one)->violation.block,
                         ((const Found *)other)->violation.block};
    return (blocks[0] > blocks[1]) - (blocks[0] < blocks[1]);
}

void launch_finish(LaunchCheck *launch) {
    /* This sort is stable, so a block's defects stay in the order in which they came. */
    g_qsort_with_data(launch->found.items, (gint)launch->found.count, sizeof(Found), compare_blocks,
                      NULL);
    LIST_EACH (found, launch->found) {
        bool is_consequence = false;
        LIST_EACH (other, launch->found)
            is_consequence |= follows_from(found, other);
        if (!is_consequence)
            defect_report(&found->defect);
    }
    arena_free(&launch->arena);
    launch->found = (__typeof__(launch->found)){0};
}
