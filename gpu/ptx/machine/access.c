#include "gpu/ptx/machine/access.h"

#include "gpu/ptx/machine/frame.h"
#include "gpu/ptx/machine/report.h"

enum { GRANULE_BYTES = 16, CACHE_LINE_BYTES = 64 };

/* Neighbouring lanes that touch neighbouring bytes, or all the same ones. */
typedef struct {
    unsigned first;
    unsigned count;
    unsigned stride;
} Stretch;

void access_start(WarpAccess *access, const Warp *warp, const Instruction *instruction, Slot base,
                  uint64_t offset, uint32_t lanes) {
    access->instruction = instruction;
    access->lanes = lanes;
    access->is_async = false;
    access->taint = (Taint){0};
    uint64_t *restrict addresses = access->addresses;
    const uint64_t *wide = wide_lanes(warp, base);
    const uint32_t *narrow = narrow_lanes(warp, base);
    if (base & SLOT_IS_WIDE)
        for (unsigned lane = 0; lane < WARP_THREADS; lane++)
            addresses[lane] = wide[lane] + offset;
    else
        for (unsigned lane = 0; lane < WARP_THREADS; lane++)
            addresses[lane] = narrow[lane] + (uint32_t)offset;
    taint_check(warp, instruction, base, lanes, "an address");
}

Taint access_taint(const WarpAccess *access, unsigned first, unsigned count) {
    Taint taint = access->taint;
    uint32_t range = byte_range(first, count);
    EACH_LANE (lane, access->taint.lanes)
        if ((access->undefined[lane] & range) != range)
            taint.lanes &= ~(1U << lane);
    return taint;
}

void access_add_taint(WarpAccess *access, Taint taint, unsigned first, unsigned count) {
    EACH_LANE (lane, taint.lanes)
        access->undefined[lane] = byte_range(first, count) |
                                  (access->taint.lanes >> lane & 1 ? access->undefined[lane] : 0);
    access->taint = taint_union(access->taint, taint);
}

static bool writes(const WarpAccess *access) {
    return access->kind & ACCESS_WRITES;
}

static char *data_of(const WarpAccess *access, unsigned lane) {
    return access->data ? access->data + (size_t)lane * access->bytes : NULL;
}

static Site site_of(const Warp *warp, const WarpAccess *access) {
    return site_in(warp->running.frame, access->instruction);
}

/* Without checks, only what would fault on a GPU is a defect, and it ends the launch. */
static void refuse(const Warp *warp, WarpAccess *access, unsigned lane, const Region *region,
                   const char *address) {
    Run *run = warp->block->run;
    bool is_misaligned = access->addresses[lane] % access->bytes != 0;
    bool faults = is_misaligned || !region || region->is_freed;
    if (warp->is_checked || faults)
        launch_note_bad_access(
            &run->check, violation_at(warp, CAUSE_OUT_OF_BOUNDS, access->instruction),
            thread_of(warp, lane), writes(access), region, address, access->bytes);
    if (!warp->is_checked && faults)
        run_stop(run, is_misaligned ? GRID_MISALIGNED_ADDRESS : GRID_ILLEGAL_ADDRESS);
    if (access->data && !writes(access))
        memset(data_of(access, lane), 0, access->bytes);
    access->places[lane] = NULL;
}

static void note_undefined(WarpAccess *access, unsigned lane, uint32_t bits, Origin origin) {
    access->undefined[lane] = bits;
    access->taint = taint_union(access->taint, (Taint){bits ? 1U << lane : 0, origin});
}

static void read_origins(const Warp *warp, WarpAccess *access, unsigned lane, const Origin *origins,
                         size_t offset, size_t bytes) {
    uint32_t bits = 0;
    Origin origin = 0;
    for (unsigned i = 0; i < access->bytes; i++) {
        bits |= (uint32_t)(origins[offset + i] != 0) << i;
        origin = origins[offset + i] ? origins[offset + i] : origin;
    }
    if (origin == NEVER_WRITTEN) {
        origin = origin_at(site_of(warp, access), FROM_LOCAL);
        size_t granule = offset / GRANULE_BYTES * GRANULE_BYTES;
        for (size_t at = granule; at < MIN(granule + GRANULE_BYTES, bytes); at++)
            origin |= origins[at] ? 0 : FROM_PADDING;
    }
    note_undefined(access, lane, bits, origin);
}

/* The frame itself or one of its callers; or NULL. */
static const Frame *frame_at_depth(const Frame *frame, unsigned depth) {
    while (frame->depth != depth && frame->caller)
        frame = frame->caller;
    return frame->depth == depth ? frame : NULL;
}

static void access_private(const Warp *warp, WarpAccess *access, unsigned lane) {
    const Run *run = warp->block->run;
    uint32_t address = (uint32_t)access->addresses[lane];
    unsigned window = address >> PRIVATE_WINDOW_BITS;
    const Frame *frame = frame_at_depth(warp->running.frame, window / 2);
    Region area = {(char *)run->request->parameters, .kind = MEMORY_LOCAL};
    size_t start = 0;
    if (frame) {
        const Function *function = frame->function;
        start = lane * frame_lane_bytes(function) + (window % 2 ? function->local_bytes : 0);
        area.start = frame->memory + start;
        area.bytes = window % 2 ? function->parameter_bytes : function->local_bytes;
    } else if (window == 1 && !writes(access)) {
        area.bytes = run->kernel->traits.parameter_bytes;
    }
    ptrdiff_t offset = (int32_t)(address - window_start(window, PRIVATE_WINDOW_BITS));
    if (offset < 0 || (size_t)offset + access->bytes > area.bytes || address % access->bytes != 0) {
        area.start = (char *)&area; /* only the distance from it is told */
        refuse(warp, access, lane, frame || window == 1 ? &area : NULL, area.start + offset);
        return;
    }
    char *place = access->places[lane] = area.start + offset;
    access->regions[lane] = NULL;
    if (access->data)
        memcpy(writes(access) ? place : data_of(access, lane),
               writes(access) ? data_of(access, lane) : place, access->bytes);
    if (!frame || !warp->is_checked)
        return;
    Origin *origins = frame->origins + start;
    uint32_t bits = access->taint.lanes >> lane & 1 ? access->undefined[lane] : 0;
    for (unsigned i = 0; writes(access) && i < access->bytes; i++)
        origins[offset + i] = bits >> i & 1 ? access->taint.origin : 0;
    if (!writes(access))
        read_origins(warp, access, lane, origins, (size_t)offset, area.bytes);
}

static void find_undefined(const Warp *warp, WarpAccess *access, unsigned lane,
                           const Region *region, size_t offset) {
    Origin origin;
    uint32_t bits = (uint32_t)shadow_unwritten(region, offset, access->bytes, &origin);
    if (bits && !origin) {
        size_t granule = offset / GRANULE_BYTES * GRANULE_BYTES;
        unsigned bytes = (unsigned)MIN(GRANULE_BYTES, region->bytes - granule);
        bool is_padding = shadow_unwritten(region, granule, bytes, &origin) != byte_range(0, bytes);
        origin = origin_at(site_of(warp, access),
                           (region->kind == MEMORY_SHARED ? FROM_SHARED : FROM_GLOBAL) |
                               (is_padding ? FROM_PADDING : 0));
    }
    note_undefined(access, lane, bits, origin);
}

static void store_undefined(const Warp *warp, const WarpAccess *access, unsigned lane,
                            Region *region, size_t offset) {
    Origin origin = access->taint.origin;
    if (region->kind == MEMORY_SHARED)
        shadow_unwrite(region, offset, access->undefined[lane], origin);
    else if (origin & FROM_PADDING)
        shadow_unwrite(region, offset, access->undefined[lane], 0);
    else
        taint_report(warp, access->instruction, (Taint){1U << lane, origin}, "a store");
}

/* As the checker sees lanes from `first` on, each with the next `bytes`. */
static Access access_of_lanes(const Warp *warp, const Instruction *instruction, unsigned first,
                              unsigned bytes, unsigned kind) {
    return access_now(&warp->block->order, thread_of(warp, first), (unsigned)__builtin_ctz(bytes),
                      kind, site_in(warp->running.frame, instruction));
}

static bool check_lanes(const Warp *warp, const WarpAccess *access, Region *region, size_t offset,
                        unsigned first, unsigned count) {
    Access now = access_of_lanes(warp, access->instruction, first, access->bytes, access->kind);
    now.time = access->is_async ? NOT_YET : now.time;
    return shadow_access(&warp->block->order, region, offset, (size_t)count * access->bytes, now,
                         writes(access) ? data_of(access, first) : NULL);
}

/* An atomic must see what is unwritten before it writes. */
static void check_stretch(const Warp *warp, WarpAccess *access, Stretch stretch, Region *region,
                          size_t offset) {
    bool is_atomic = writes(access) && !access->data;
    for (unsigned i = 0; is_atomic && i < stretch.count; i++)
        find_undefined(warp, access, stretch.first + i, region,
                       offset + (size_t)i * stretch.stride);
    bool was_written = check_lanes(warp, access, region, offset, stretch.first,
                                   stretch.stride ? stretch.count : 1);
    if (!stretch.stride)
        check_lanes(warp, access, region, offset, stretch.first + stretch.count - 1, 1);
    if (is_atomic || (writes(access) ? !access->taint.lanes : was_written))
        return;
    for (unsigned lane = stretch.first; lane < stretch.first + stretch.count; lane++) {
        if (!writes(access))
            find_undefined(warp, access, lane, region, offset);
        else if (access->taint.lanes >> lane & 1)
            store_undefined(warp, access, lane, region, offset);
        offset += stretch.stride;
    }
}

static void read_stretch(const WarpAccess *access, Stretch stretch, const char *place) {
    char *data = data_of(access, stretch.first);
    if (stretch.stride) {
        memcpy(data, place, (size_t)stretch.count * access->bytes);
    } else if (access->bytes == sizeof(uint32_t)) {
        uint32_t word = *(const uint32_t *)place;
        for (unsigned i = 0; i < stretch.count; i++)
            ((uint32_t *)data)[i] = word;
    } else {
        for (unsigned i = 0; i < stretch.count; i++)
            memcpy(data + (size_t)i * access->bytes, place, access->bytes);
    }
}

static void store_unchecked(Region *region, char *place, const char *data, size_t bytes) {
    /* Cores share it, and a write each time would make them wait for each other. */
    if (!region->counts_as_written)
        region->counts_as_written = true;
    if (data)
        memcpy(place, data, bytes);
}

static Region *shared_array(const Block *block, uint32_t address, char **place) {
    const Kernel *kernel = block->run->kernel;
    unsigned window = address >> SHARED_WINDOW_BITS;
    unsigned number = window < kernel->window_count ? kernel->array_in_window[window] : 0;
    if (number == 0)
        return NULL;
    Region *array = &block->arrays[number - 1];
    *place = array->start + (int32_t)(address - window_start(window, SHARED_WINDOW_BITS));
    return array;
}

static void access_stretch(Warp *warp, WarpAccess *access, Stretch stretch) {
    uint64_t address = access->addresses[stretch.first];
    Space space = access->space == SPACE_GENERIC ? space_of(address) : access->space;
    if (space == SPACE_PRIVATE) {
        for (unsigned i = 0; i < stretch.count; i++)
            access_private(warp, access, stretch.first + i);
        return;
    }
    char *place = (char *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
    Region *region = space == SPACE_SHARED ? shared_array(warp->block, (uint32_t)address, &place)
                                           : region_near(place);
    size_t bytes = (size_t)(stretch.count - 1) * stretch.stride + access->bytes;
    if (!region_holds(region, place, bytes) || address & (access->bytes - 1)) {
        for (unsigned i = 0; stretch.count > 1 && i < stretch.count; i++)
            access_stretch(warp, access, (Stretch){stretch.first + i, 1, access->bytes});
        if (stretch.count == 1)
            refuse(warp, access, stretch.first, region, place);
        return;
    }
    for (unsigned i = 0; (access->kind & ACCESS_STRONG || access->is_async) && i < stretch.count;
         i++) {
        access->places[stretch.first + i] = place + (size_t)i * stretch.stride;
        access->regions[stretch.first + i] = region;
    }
    if (warp->is_checked) {
        check_stretch(warp, access, stretch, region, (size_t)(place - region->start));
    } else if (writes(access)) {
        store_unchecked(region, place, data_of(access, stretch.first), bytes);
    }
    if (!writes(access) && access->data)
        read_stretch(access, stretch, place);
}

static VECTORIZED bool has_stride(const uint64_t *addresses, uint64_t stride) {
    typedef uint64_t Four __attribute__((vector_size(32), aligned(8)));
    Four expected = addresses[0] + (Four){0, stride, 2 * stride, 3 * stride};
    Four differences = {0};
    for (size_t i = 0; i < WARP_THREADS / 4; i++, expected += 4 * stride)
        differences |= ((const Four *)addresses)[i] ^ expected;
    return (differences[0] | differences[1] | differences[2] | differences[3]) == 0;
}

bool access_usual(Warp *warp, const Instruction *instruction, const uint64_t *addresses,
                  uint64_t offset, unsigned kind, unsigned bytes, char *data) {
    uint64_t address = addresses[0] + offset;
    char *place = (char *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
    size_t all_bytes = (size_t)WARP_THREADS * bytes;
    /* Its own bytes, and the next warp's. */
    for (size_t ahead = 0; ahead < 2 * all_bytes; ahead += CACHE_LINE_BYTES)
        __builtin_prefetch(place + ahead);
    Region *region = has_stride(addresses, bytes) ? region_near(place) : NULL;
    if (!region_holds(region, place, all_bytes) || address & (bytes - 1))
        return false;
    bool stores = kind & ACCESS_WRITES;
    if (warp->is_checked) {
        bool was_written =
            shadow_access(&warp->block->order, region, (size_t)(place - region->start), all_bytes,
                          access_of_lanes(warp, instruction, 0, bytes, kind), stores ? data : NULL);
        if (!stores && !was_written)
            return false;
    } else if (stores) {
        store_unchecked(region, place, data, all_bytes);
    }
    if (!stores)
        memcpy(data, place, all_bytes);
    return true;
}

static Stretch next_stretch(const WarpAccess *access, uint32_t lanes) {
    Stretch stretch = {first_lane(lanes), 1, access->bytes};
    const uint64_t *addresses = &access->addresses[stretch.first];
    unsigned most = (unsigned)__builtin_ctzll(~((uint64_t)lanes >> stretch.first));
    if (most > 1 && addresses[1] == addresses[0] && !writes(access))
        stretch.stride = 0;
    while (stretch.count < most &&
           addresses[stretch.count] == addresses[stretch.count - 1] + stretch.stride)
        stretch.count++;
    return stretch;
}

static void perform(Warp *warp, WarpAccess *access) {
    bool is_shared_read = access->addresses[0] == access->addresses[1] && !writes(access);
    unsigned stride = is_shared_read ? 0 : access->bytes;
    if (access->lanes == UINT32_MAX && has_stride(access->addresses, stride)) {
        access_stretch(warp, access, (Stretch){0, WARP_THREADS, stride});
        return;
    }
    for (uint32_t left = access->lanes; left;) {
        Stretch stretch = next_stretch(access, left);
        access_stretch(warp, access, stretch);
        left &= ~byte_range(stretch.first, stretch.count);
    }
}

void access_perform(Warp *warp, WarpAccess *access) {
    uint32_t in_step =
        access->space == SPACE_SHARED && access->lanes == warp->live ? access->lanes : 0;
    warp_order_if_tolerated(warp, in_step);
    perform(warp, access);
    warp_order_if_tolerated(warp, in_step);
}

bool access_read_one(Warp *warp, const Instruction *instruction, unsigned lane, uint64_t address,
                     void *data, unsigned bytes) {
    _Alignas(16) char staged[WARP_THREADS * MOST_ACCESS_BYTES];
    WarpAccess access = {instruction, SPACE_GENERIC, 0, bytes, .lanes = 1U << lane, staged};
    access.addresses[lane] = address;
    access.places[lane] = staged;
    access_perform(warp, &access);
    memcpy(data, data_of(&access, lane), bytes);
    return access.places[lane] != NULL;
}
