/* Detail is made only where it is needed. A page that only transfers have touched has one cell, so
 * does a line that warps have touched in whole, and another line has one for each element. */
#include "gpu/check/shadow.h"

#include <glib.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>

enum { PAGE_BYTES = 4096, LINE_BYTES = 64, WIDEST_CELL_BITS = 3, OTHERS = 2 };

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* Two other accesses are kept, so that a thread's own does not hide another's from its write. */
typedef struct {
    Access writer;
    Access others[OTHERS]; /* reads, and writes that a strong one displaced */
} Cell;

typedef struct {
    uint64_t written;
    Cell whole; /* while it is split, only the writer's serial counts: that of its last access */
    Cell *cells;
    uint32_t origin;
    bool is_split;
    uint8_t cell_bits;
    atomic_bool is_locked;
} Line;

struct ShadowPage {
    Line *_Atomic lines;
    Cell whole; /* these two hold until it has lines */
    bool is_written;
};

/* An access, at the part of it that is being checked. */
typedef struct {
    BlockOrder *block;
    Region *region;
    size_t offset;
    Access access;
    const char *data;
    uint64_t oldest; /* accesses with a lower serial cannot race with it */
} Visit;

static size_t count_of(size_t bytes, size_t unit) {
    return (bytes + unit - 1) / unit;
}

static uint64_t oldest_rival(const BlockOrder *block, const Region *region) {
    return region->kind == MEMORY_SHARED ? block->serial : block->launch->work.settled;
}

static size_t page_bytes(const Region *region, size_t page) {
    return MIN(PAGE_BYTES, region->bytes - page * PAGE_BYTES);
}

static uint64_t byte_bits(size_t offset, size_t bytes) {
    return UINT64_MAX >> (LINE_BYTES - bytes) % LINE_BYTES << offset % LINE_BYTES;
}

static ShadowPage *page_at(Region *region, size_t offset) {
    ShadowPage *pages = __atomic_load_n(&region->pages, __ATOMIC_ACQUIRE);
    if (!pages) {
        ShadowPage *made = g_new0(ShadowPage, count_of(region->bytes, PAGE_BYTES));
        if (__sync_bool_compare_and_swap(&region->pages, NULL, made))
            return &made[offset / PAGE_BYTES];
        g_free(made);
        pages = region->pages;
    }
    return &pages[offset / PAGE_BYTES];
}

static inline Line *line_at(Region *region, size_t offset) {
    ShadowPage *page = page_at(region, offset);
    Line *lines = page->lines;
    if (!lines) {
        size_t count = count_of(page_bytes(region, offset / PAGE_BYTES), LINE_BYTES);
        Line *made = g_new(Line, count);
        for (size_t i = 0; i < count; i++)
            made[i] = (Line){page->is_written ? UINT64_MAX : 0, page->whole};
        if (atomic_compare_exchange_strong(&page->lines, &lines, made))
            lines = made;
        else
            g_free(made);
    }
    return &lines[offset % PAGE_BYTES / LINE_BYTES];
}

ALWAYS_INLINE bool needs_locks(const Visit *visit) {
    return visit->block->launch->is_parallel && visit->region->kind != MEMORY_SHARED;
}

static void lock(Line *line) {
    while (atomic_exchange_explicit(&line->is_locked, true, memory_order_acquire))
        sched_yield();
}

static void unlock(Line *line) {
    atomic_store_explicit(&line->is_locked, false, memory_order_release);
}

static Access advanced(Access access, size_t bytes) {
    access.thread = (access.thread + (bytes >> access.step)) & 0x7ff;
    return access;
}

static Cell advanced_cell(const Cell *cell, size_t bytes) {
    return (Cell){advanced(cell->writer, bytes),
                  {advanced(cell->others[0], bytes), advanced(cell->others[1], bytes)}};
}

static void split(Line *line, unsigned bits) {
    if (line->is_split && line->cell_bits <= bits)
        return;
    if (!line->is_split && line->whole.writer.serial)
        bits = MIN(bits, line->whole.writer.step);
    for (int i = 0; !line->is_split && i < OTHERS; i++)
        if (line->whole.others[i].serial)
            bits = MIN(bits, line->whole.others[i].step);
    Cell *old = line->cells;
    size_t count = LINE_BYTES >> bits;
    Cell *cells = old && line->cell_bits == bits ? old : g_new(Cell, count);
    for (size_t i = 0; i < count; i++)
        cells[i] = old && line->is_split ? old[i >> (line->cell_bits - bits)]
                                         : advanced_cell(&line->whole, i << bits);
    if (cells != old)
        g_free(old);
    for (int i = 0; i < OTHERS; i++)
        if (line->whole.others[i].serial > line->whole.writer.serial)
            line->whole.writer.serial = line->whole.others[i].serial;
    line->cells = cells;
    line->cell_bits = (uint8_t)bits;
    line->is_split = true;
}

/* True only if it holds for every byte of two accesses that start at the same one. */
ALWAYS_INLINE bool plainly_precedes(const Visit *visit, Access earlier) {
    if (earlier.serial < visit->oldest)
        return true;
    const BlockOrder *block = visit->block;
    Access now = visit->access;
    return earlier.serial == now.serial &&
           (earlier.time < block->barrier_time ||
            (earlier.thread == now.thread && earlier.step == now.step && earlier.time != NOT_YET) ||
            (earlier.thread / WARP_THREADS == now.thread / WARP_THREADS &&
             earlier.time < block->warps[now.thread / WARP_THREADS].sync_time));
}

static bool precedes(const Visit *visit, Access earlier) {
    const BlockOrder *block = visit->block;
    const Work *work = &block->launch->work;
    unsigned thread = visit->access.thread;
    if (earlier.serial < work->first)
        return !work_unordered(work, earlier.serial);
    if (earlier.time == NOT_YET)
        return false;
    bool is_done = earlier.serial == block->serial
                       ? earlier.thread / WARP_THREADS == thread / WARP_THREADS &&
                             earlier.time < block->warps[thread / WARP_THREADS].exchange_time
                       : order_read_is_done(block, earlier.serial, earlier.time);
    return (is_done && !(earlier.kind & ACCESS_WRITES)) ||
           order_precedes(block, earlier.serial, earlier.thread, earlier.time, thread);
}

static inline bool kinds_conflict(Access earlier, Access now) {
    unsigned either = earlier.kind | now.kind;
    unsigned both = earlier.kind & now.kind;
    if (!(either & ACCESS_WRITES) || ((either & ACCESS_SWAPS) && !(both & ACCESS_WRITES)))
        return false;
    return !(both & ACCESS_STRONG) ||
           ((either & ACCESS_BLOCK_SCOPE) && earlier.serial != now.serial);
}

static const char *access_manner(Access access) {
    return access.kind & ACCESS_BLOCK_SCOPE ? " atomically for its block alone" : "";
}

static void note_race(const Visit *visit, Access earlier) {
    const BlockOrder *block = visit->block;
    LaunchCheck *launch = block->launch;
    Access now = visit->access;
    Violation violation = {CAUSE_GRID_RACE, now.site, earlier.site, block->index};
    const Work *other = &launch->work;
    if (earlier.serial < other->first) {
        violation.cause = CAUSE_STREAM_RACE;
        other = work_unordered(other, earlier.serial);
    } else if (earlier.serial == now.serial) {
        violation.cause =
            visit->region->kind == MEMORY_SHARED ? CAUSE_SHARED_RACE : CAUSE_BLOCK_RACE;
    }
    if (!launch_wants(launch, violation))
        return;
    Phrase who = phrase("thread %u of block %" PRIu64, (unsigned)earlier.thread,
                        (uint64_t)earlier.serial - other->first);
    if (violation.cause == CAUSE_STREAM_RACE)
        who = earlier.site ? phrase("%s of %.120s on another stream", who.text, other->name)
                           : phrase("%s on another stream", other->name);
    bool scope_matters = violation.cause == CAUSE_GRID_RACE;
    launch_note(launch, violation, "%s %s %s%s, which %s %s%s%s%s",
                launch_thread_text(launch, block->index, now.thread).text,
                now.kind & ACCESS_WRITES ? "writes" : "reads",
                region_place_text(visit->region, visit->region->start + visit->offset).text,
                scope_matters ? access_manner(now) : "", who.text,
                earlier.time == NOT_YET        ? "has not waited to copy"
                : earlier.kind & ACCESS_WRITES ? "wrote"
                                               : "read",
                scope_matters ? access_manner(earlier) : "", earlier.site ? " at " : "",
                site_text(earlier.site).text);
}

static inline bool races(const Visit *visit, Access earlier) {
    return kinds_conflict(earlier, visit->access) && !plainly_precedes(visit, earlier) &&
           !precedes(visit, earlier);
}

/* Whether the access, as a cell's writer, would hide an earlier write from one that races with it.
 */
ALWAYS_INLINE bool hides(const Visit *visit, Access earlier) {
    if (earlier.kind & ACCESS_STRONG)
        return !plainly_precedes(visit, earlier);
    return earlier.serial >= visit->oldest &&
           (earlier.serial != visit->access.serial || earlier.time >= visit->block->barrier_time ||
            visit->region->kind != MEMORY_SHARED);
}

ALWAYS_INLINE void keep_other(const Visit *visit, Cell *cell, Access access) {
    Access first = cell->others[0];
    bool keeps_first = (first.kind == ACCESS_WRITES && access.kind & ACCESS_STRONG)
                           ? hides(visit, first)
                           : !plainly_precedes(visit, first);
    cell->others[keeps_first] = access;
}

static void forget_if_strong_write(Access *access) {
    if ((access->kind & ACCESS_STRONG) && (access->kind & ACCESS_WRITES))
        *access = (Access){0};
}

ALWAYS_INLINE void record(const Visit *visit, Cell *cell) {
    if (visit->access.kind & ACCESS_OBSERVES) {
        forget_if_strong_write(&cell->writer);
        for (int i = 0; i < OTHERS; i++)
            forget_if_strong_write(&cell->others[i]);
    }
    if (!(visit->access.kind & ACCESS_WRITES)) {
        keep_other(visit, cell, visit->access);
        return;
    }
    /* A strong write cannot stand for the one before it, since other threads' may follow it. */
    if ((cell->writer.kind | visit->access.kind) & ACCESS_STRONG && hides(visit, cell->writer))
        keep_other(visit, cell, cell->writer);
    cell->writer = visit->access;
}

static bool stores_the_same(const Visit *visit, Access earlier, size_t bytes) {
    Tolerance allowed = visit->block->launch->tolerance;
    return visit->data && allowed != TOLERATES_NOTHING &&
           (allowed == TOLERATES_IDIOMS || earlier.site == visit->access.site) &&
           memcmp(visit->data, visit->region->start + visit->offset, bytes) == 0;
}

static inline void visit_cell(const Visit *visit, Cell *cell, size_t bytes) {
    if (races(visit, cell->writer) && !stores_the_same(visit, cell->writer, bytes))
        note_race(visit, cell->writer);
    for (int i = 0; i < OTHERS; i++)
        if (races(visit, cell->others[i]))
            note_race(visit, cell->others[i]);
    record(visit, cell);
}

ALWAYS_INLINE bool is_plainly_clear(const Visit *visit, const Cell *cell) {
    return plainly_precedes(visit, cell->writer) &&
           (!kinds_conflict(cell->others[0], visit->access) ||
            plainly_precedes(visit, cell->others[0])) &&
           (!kinds_conflict(cell->others[1], visit->access) ||
            plainly_precedes(visit, cell->others[1]));
}

static void visit_cells(const Visit *visit, Line *line, size_t bytes) {
    size_t start = visit->offset % LINE_BYTES;
    unsigned bits = (unsigned)__builtin_ctzll(start | bytes | 1U << WIDEST_CELL_BITS);
    split(line, MIN(bits, visit->access.step));
    if (visit->access.serial > line->whole.writer.serial)
        line->whole.writer.serial = visit->access.serial;
    size_t width = (size_t)1 << line->cell_bits;
    Visit part = *visit;
    for (size_t done = 0; done < bytes; done += width) {
        part.offset = visit->offset + done;
        part.access = advanced(visit->access, done);
        part.data = visit->data ? visit->data + done : NULL;
        visit_cell(&part, &line->cells[(start + done) >> line->cell_bits], width);
    }
}

static inline void visit_line(const Visit *visit, Line *line, size_t bytes) {
    bool is_whole = bytes == LINE_BYTES || (visit->offset % LINE_BYTES == 0 &&
                                            visit->offset + bytes == visit->region->bytes);
    if (is_whole && line->is_split && line->whole.writer.serial < visit->oldest) {
        line->whole = (Cell){0};
        line->is_split = false;
    }
    if (is_whole && !line->is_split && is_plainly_clear(visit, &line->whole)) {
        record(visit, &line->whole);
        return;
    }
    visit_cells(visit, line, bytes);
    /* All that came before a plain write is ordered before it, or has been reported. */
    if (is_whole && visit->access.kind == ACCESS_WRITES) {
        line->whole = (Cell){visit->access};
        line->is_split = false;
    }
}

/* Where two blocks that cannot synchronize have read, a third read adds nothing, and to note it
 * would have the cores fight over the line. */
ALWAYS_INLINE bool is_widely_read(const Visit *visit, const Line *line) {
    const Cell *cell = &line->whole;
    uint64_t first = visit->block->launch->work.first;
    return !(visit->access.kind & ACCESS_WRITES) && !line->is_split &&
           cell->writer.serial < visit->oldest && cell->others[0].serial >= first &&
           cell->others[1].serial >= first && cell->others[0].serial != cell->others[1].serial;
}

static bool access_line(const Visit *visit, size_t bytes) {
    Region *region = visit->region;
    Line *line = line_at(region, visit->offset);
    uint64_t bits = byte_bits(visit->offset, bytes);
    bool needs_lock = needs_locks(visit);
    if (needs_lock && is_widely_read(visit, line))
        return (line->written & bits) == bits;
    if (needs_lock)
        lock(line);
    bool was_written = (line->written & bits) == bits;
    visit_line(visit, line, bytes);
    if (visit->access.kind & ACCESS_WRITES)
        line->written |= bits;
    if (visit->data)
        memcpy(region->start + visit->offset, visit->data, bytes);
    if (needs_lock)
        unlock(line);
    return was_written;
}

static void free_lines(ShadowPage *page, size_t bytes) {
    Line *lines = page->lines;
    for (size_t i = 0; lines && i < count_of(bytes, LINE_BYTES); i++)
        g_free(lines[i].cells);
    g_free(lines);
    page->lines = NULL;
}

/* For a transfer. Returns false if the page needs its lines. */
static bool access_page(const Visit *visit, size_t bytes, bool *was_written) {
    ShadowPage *page = page_at(visit->region, visit->offset);
    bool writes = visit->access.kind & ACCESS_WRITES;
    if (page->lines && writes && visit->oldest == visit->access.serial) {
        free_lines(page, bytes);
        *page = (ShadowPage){NULL};
    }
    if (page->lines)
        return false;
    visit_cell(visit, &page->whole, bytes);
    *was_written &= page->is_written;
    page->is_written |= writes;
    return true;
}

static __attribute__((noinline)) bool access_in_parts(BlockOrder *block, Region *region,
                                                      size_t offset, size_t bytes, Access access,
                                                      const void *data) {
    const LaunchCheck *launch = block->launch;
    Visit visit = {block, region, .oldest = oldest_rival(block, region)};
    if (access.kind & ACCESS_STRONG && region->kind != MEMORY_SHARED) {
        block->has_listened |= (access.kind & ACCESS_OBSERVES) != 0;
        if (access.kind & ACCESS_WRITES)
            order_signal_reads_done(block);
    }
    bool was_written = true;
    for (size_t done = 0, part; done < bytes; done += part) {
        visit.offset = offset + done;
        visit.access = launch->is_transfer ? access : advanced(access, done);
        visit.data = data ? (const char *)data + done : NULL;
        if (launch->is_transfer && visit.offset % PAGE_BYTES == 0) {
            part = page_bytes(region, visit.offset / PAGE_BYTES);
            if (part <= bytes - done && access_page(&visit, part, &was_written))
                continue;
        }
        part = MIN(bytes - done, LINE_BYTES - visit.offset % LINE_BYTES);
        was_written &= access_line(&visit, part);
    }
    return was_written || region->counts_as_written;
}

/* Notes an access to a cell, unless something may race with it. */
ALWAYS_INLINE bool note_if_clear(const Visit *visit, Cell *cell) {
    if (!is_plainly_clear(visit, cell))
        return false;
    record(visit, cell);
    return true;
}

ALWAYS_INLINE bool read_element(const Visit *visit, Line *line, size_t bytes) {
    if (!line->is_split || bytes != (size_t)1 << line->cell_bits ||
        ~line->written & byte_bits(visit->offset, bytes) ||
        !note_if_clear(visit, &line->cells[visit->offset % LINE_BYTES >> line->cell_bits]))
        return false;
    if (visit->access.serial > line->whole.writer.serial)
        line->whole.writer.serial = visit->access.serial;
    return true;
}

/* Returns the bytes of the lines that it could take, from the first on. */
ALWAYS_INLINE size_t access_lines(Visit *visit, Line *line, size_t bytes, bool writes) {
    bool needs_lock = needs_locks(visit);
    visit->access.kind = writes;
    for (size_t done = 0; done < bytes; done += LINE_BYTES, line++) {
        /* The next warp is likely to want it. */
        __builtin_prefetch(line + 2);
        if (line->is_split || (!writes && line->written != UINT64_MAX))
            return done;
        if (visit->block->has_clocks || !is_widely_read(visit, line)) {
            if (needs_lock)
                lock(line);
            bool is_noted = !line->is_split && note_if_clear(visit, &line->whole);
            if (is_noted && writes) {
                line->written = UINT64_MAX;
                memcpy(visit->region->start + visit->offset + done, visit->data + done, LINE_BYTES);
            }
            if (needs_lock)
                unlock(line);
            if (!is_noted)
                return done;
        }
        visit->access = advanced(visit->access, LINE_BYTES);
    }
    return bytes;
}

/* Most accesses are plain, have no rival, and are of whole lines or of one element. Those are done
 * here, by inlined code that keeps the visit in registers. */
bool shadow_access(BlockOrder *block, Region *region, size_t offset, size_t bytes, Access access,
                   const void *data) {
    Line *lines = region->pages ? region->pages[offset / PAGE_BYTES].lines : NULL;
    if (!lines || access.kind != (data ? ACCESS_WRITES : 0) || block->launch->is_transfer ||
        offset % PAGE_BYTES + bytes > PAGE_BYTES)
        return access_in_parts(block, region, offset, bytes, access, data);
    Line *line = &lines[offset % PAGE_BYTES / LINE_BYTES];
    Visit visit = {block, region, offset, access, data, oldest_rival(block, region)};
    size_t done = 0;
    if ((offset | bytes) % LINE_BYTES == 0)
        done = data ? access_lines(&visit, line, bytes, true)
                    : access_lines(&visit, line, bytes, false);
    else if (!data && bytes <= MIN((size_t)1 << access.step, 1U << WIDEST_CELL_BITS) &&
             (offset & (bytes - 1)) == 0 && !needs_locks(&visit))
        done = read_element(&visit, line, bytes) ? bytes : 0;
    return done == bytes || access_in_parts(block, region, offset + done, bytes - done,
                                            visit.access, data ? visit.data + done : NULL);
}

void shadow_complete(const BlockOrder *block, Region *region, size_t offset, size_t bytes) {
    for (size_t at = offset; at < offset + bytes;) {
        Line *line = line_at(region, at);
        Cell *cell =
            line->is_split ? &line->cells[at % LINE_BYTES >> line->cell_bits] : &line->whole;
        if (cell->writer.time == NOT_YET)
            cell->writer.time = block->time;
        at += line->is_split ? (size_t)1 << line->cell_bits : LINE_BYTES - at % LINE_BYTES;
    }
}

uint64_t shadow_unwritten(const Region *region, size_t offset, size_t bytes, uint32_t *origin) {
    const ShadowPage *page = region->pages ? &region->pages[offset / PAGE_BYTES] : NULL;
    const Line *lines = page ? page->lines : NULL;
    const Line *line = lines ? &lines[offset % PAGE_BYTES / LINE_BYTES] : NULL;
    *origin = line ? line->origin : 0;
    if (region->counts_as_written || (!line && page && page->is_written))
        return 0;
    return (byte_bits(offset, bytes) & ~(line ? line->written : 0)) >> offset % LINE_BYTES;
}

void shadow_unwrite(Region *region, size_t offset, uint64_t bits, uint32_t origin) {
    Line *line = line_at(region, offset);
    lock(line);
    line->written &= ~(bits << offset % LINE_BYTES);
    line->origin = origin;
    unlock(line);
}

void shadow_reset(Region *region) {
    for (size_t page = 0; region->pages && page < count_of(region->bytes, PAGE_BYTES); page++) {
        Line *lines = region->pages[page].lines;
        for (size_t i = 0; lines && i < count_of(page_bytes(region, page), LINE_BYTES); i++) {
            lines[i].written = 0;
            lines[i].origin = 0;
        }
    }
}

void shadow_free(Region *region) {
    for (size_t page = 0; region->pages && page < count_of(region->bytes, PAGE_BYTES); page++)
        free_lines(&region->pages[page], page_bytes(region, page));
    g_clear_pointer(&region->pages, g_free);
}
