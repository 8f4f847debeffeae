#include "gpu/source/traced.h"

#include <stdlib.h>

#include "gpu/check/shadow.h"
#include "gpu/source/source_line.h"

enum { RECENT_SITES = 1021, MOST_DYNAMIC_ARRAYS = 16 };

Trace trace;

static struct {
    Region adopted;
    uint64_t adopted_serial;
    Region dynamic[MOST_DYNAMIC_ARRAYS];
    size_t dynamic_count;
    struct {
        const void *instruction;
        Site site;
    } recent[RECENT_SITES];
} traced;

bool traced_allocate(size_t bytes, void **address, Status *status) {
    Region *region = region_allocate(MEMORY_DEVICE, bytes);
    if (!region)
        return FAIL(status, STATUS_IO,
                    "no memory to check a buffer of %zu bytes; try --set checks=off", bytes);
    *address = region->start;
    return true;
}

void traced_release(void *address) {
    region_free(region_near(address));
}

void traced_reuse(void *address, size_t bytes) {
    region_reuse(region_near(address), bytes);
}

void traced_note_upload(void *address, size_t bytes) {
    (void)bytes;
    region_near(address)->counts_as_written = true;
}

static void take_over(Region *array, uint64_t *serial) {
    if (*serial != trace.block.serial)
        shadow_reset(array);
    *serial = trace.block.serial;
}

void *traced_shared(TracedArray *array, size_t bytes) {
    if (!array->region && !(array->region = region_allocate(MEMORY_SHARED, bytes)))
        abort();
    take_over(array->region, &array->serial);
    return array->region->start;
}

void traced_adopt_shared(void *start, size_t bytes) {
    if (start == traced.adopted.start)
        return;
    shadow_free(&traced.adopted);
    traced.adopted = (Region){start, bytes, bytes, MEMORY_SHARED};
}

void traced_limit_shared(void *start, size_t capacity, size_t bytes) {
    size_t index = 0;
    while (index < traced.dynamic_count && traced.dynamic[index].start != start)
        index++;
    if (index == MOST_DYNAMIC_ARRAYS)
        return;
    traced.dynamic_count += index == traced.dynamic_count;
    traced.dynamic[index] = (Region){start, bytes, capacity, MEMORY_SHARED};
}

static Site site_at(const void *instruction) {
    __typeof__(*traced.recent) *recent = &traced.recent[(uintptr_t)instruction % RECENT_SITES];
    if (recent->instruction != instruction)
        *recent = (__typeof__(*recent)){instruction, site_of_code(instruction, source_line)};
    return recent->site;
}

static size_t offset_in(const Region *region, const void *address) {
    return (uintptr_t)address - (uintptr_t)region->start;
}

static void check_bounds(const Region *region, const void *address, size_t size, bool writes,
                         Site site) {
    if (region_holds(region, address, size) && (uintptr_t)address % size == 0)
        return;
    launch_note_bad_access(&trace.launch, (Violation){.site = site, .block = trace.block.index},
                           trace.thread, writes, region, address, size);
    trace.abandon();
}

/* Values are not followed here, so it is the read of unwritten memory itself that is reported. */
static void check_access(Region *region, const void *address, size_t size, bool writes, Site site) {
    check_bounds(region, address, size, writes, site);
    Access access =
        access_now(&trace.block, trace.thread, ONE_THREAD, writes ? ACCESS_WRITES : 0, site);
    bool was_written =
        shadow_access(&trace.block, region, offset_in(region, address), size, access, NULL);
    if (!was_written && !writes)
        launch_note(&trace.launch, (Violation){CAUSE_UNWRITTEN, site, 0, trace.block.index},
                    "%s reads %s",
                    launch_thread_text(&trace.launch, trace.block.index, trace.thread).text,
                    region_place_text(region, address).text);
    if (trace.launch.found.count > 0)
        trace.abandon();
}

static void trace_device(const void *address, size_t size, bool writes, const void *instruction) {
    if (memory_is_simulated(address))
        check_access(region_near(address), address, size, writes, site_at(instruction));
}

void traced_access(const void *address, size_t size, bool writes, const void *instruction) {
    if (offset_in(&traced.adopted, address) >= traced.adopted.bytes) {
        trace_device(address, size, writes, instruction);
        return;
    }
    for (size_t i = 0; i < traced.dynamic_count; i++)
        if (offset_in(&traced.dynamic[i], address) < traced.dynamic[i].capacity)
            check_bounds(&traced.dynamic[i], address, size, writes, site_at(instruction));
    take_over(&traced.adopted, &traced.adopted_serial);
    check_access(&traced.adopted, address, size, writes, site_at(instruction));
}

/* What clang calls from the traced kernels, with -fsanitize-coverage=trace-loads,trace-stores. */
#define DEFINE_CALLBACK(name, size, writes)                                                        \
    void __sanitizer_cov_##name##size(const char *address);                                        \
    void __sanitizer_cov_##name##size(const char *address) {                                       \
        trace_device(address, size, writes, __builtin_return_address(0));                          \
    }
#define DEFINE_CALLBACKS(size) DEFINE_CALLBACK(load, size, false) DEFINE_CALLBACK(store, size, true)

/* clang-format off */
DEFINE_CALLBACKS(1)
DEFINE_CALLBACKS(2)
DEFINE_CALLBACKS(4)
DEFINE_CALLBACKS(8)
DEFINE_CALLBACKS(16)

/* clang traces nothing unless it also counts edges. Only libFuzzer has a use for the counts. */
__attribute__((weak)) void __sanitizer_cov_8bit_counters_init(void) {}
__attribute__((weak)) void __sanitizer_cov_pcs_init(void) {}
/* clang-format on */
