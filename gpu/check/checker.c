#include "gpu/check/checker.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "gpu/check/source_line.h"

#define RANGE_BYTES ((size_t)1 << 36)

enum {
    /* Allocations start on these, with at least one unused between them. */
    PAGE_BYTES = 4096,
    WIDEST_CELL = 4,
    READERS_KEPT = 2,
    RECENT_PAGES = 31,
    SHARED_PLACES = 251,
    MOST_CELLS = 1 << 22, /* a larger buffer has only its bounds checked */
};

/* Two accesses can race only if they are in one launch, and in different blocks or in one phase. */
typedef struct {
    uint64_t phase;
    const void *instruction;
    uint32_t block;
    uint16_t thread;
} Access;

/* One for each element. A second reader is kept so that the first can be caught by a later writer
 * that has read the element itself. */
typedef struct {
    Access writer;
    Access readers[READERS_KEPT];
} Cell;

typedef struct {
    char *start;
    size_t bytes;
    size_t uploaded;
    uint64_t since;  /* the phase before which its cells are stale */
    const void *key; /* of a shared array; else NULL */
    Cell *cells;     /* made at the first access */
    size_t width;    /* the bytes of a cell */
} Allocation;

SimClock sim_clock;

static struct {
    char *range;
    size_t used;
    Allocation *allocations; /* by address */
    size_t count;
    size_t live;                         /* not counting shared arrays */
    Allocation *recent[RECENT_PAGES];    /* by page */
    size_t shared_places[SHARED_PLACES]; /* by key: where to look for a shared array first */
    const char *adopted;                 /* a plugin's shared memory */
    size_t adopted_bytes;
} memory;

static Allocation *add_allocation(size_t bytes) {
    if (!memory.range) {
        void *range = mmap(NULL, RANGE_BYTES, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        memory.range = range == MAP_FAILED ? NULL : range;
    }
    size_t span = (bytes / PAGE_BYTES + 2) * PAGE_BYTES;
    Allocation *larger = memory.range && memory.used + span < RANGE_BYTES / 2
                             ? realloc(memory.allocations, (memory.count + 1) * sizeof *larger)
                             : NULL;
    if (!larger)
        return NULL;
    memory.allocations = larger;
    memset(memory.recent, 0, sizeof memory.recent);
    /* In the middle of the range, so that a wild offset either way is still seen. */
    larger[memory.count] = (Allocation){memory.range + RANGE_BYTES / 4 + memory.used, bytes,
                                        .since = sim_clock.phase + 1};
    memory.used += span;
    return &larger[memory.count++];
}

bool checker_allocate(size_t bytes, void **address, Status *status) {
    Allocation *allocation = add_allocation(bytes);
    if (!allocation)
        return FAIL(status, STATUS_IO,
                    "no memory to check a buffer of %zu bytes; try --set checks=off", bytes);
    memory.live++;
    *address = allocation->start;
    return true;
}

/* The last allocation that starts no further than half a gap after an address, or the first. */
static Allocation *find_allocation(const char *address) {
    size_t low = 0;
    for (size_t high = memory.count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        if (memory.allocations[middle].start <= address + PAGE_BYTES / 2)
            low = middle;
        else
            high = middle;
    }
    return &memory.allocations[low];
}

static void forget_cells(Allocation *allocation) {
    free(allocation->cells);
    allocation->cells = NULL;
}

void checker_release(void *address) {
    const size_t kept_bytes = (size_t)16 << 20;
    find_allocation(address)->bytes = 0;
    if (--memory.live > 0)
        return;
    for (size_t i = 0; i < memory.count; i++)
        forget_cells(&memory.allocations[i]);
    if (memory.used > kept_bytes)
        madvise(memory.range + RANGE_BYTES / 4, memory.used, MADV_DONTNEED);
    memory.count = memory.used = 0;
    memset(memory.recent, 0, sizeof memory.recent);
}

void checker_reuse(void *address, size_t bytes) {
    Allocation *allocation = find_allocation(address);
    forget_cells(allocation);
    *allocation = (Allocation){allocation->start, bytes, .since = sim_clock.phase + 1};
}

void checker_note_upload(void *address, size_t bytes) {
    find_allocation(address)->uploaded = bytes;
}

void *checker_shared(const void *key, size_t bytes) {
    size_t *remembered = &memory.shared_places[(uintptr_t)key % SHARED_PLACES];
    Allocation *array =
        memory.allocations +
        (*remembered < memory.count && memory.allocations[*remembered].key == key ? *remembered + 1
                                                                                  : memory.count);
    while (array > memory.allocations && array[-1].key != key)
        array--;
    array = array > memory.allocations ? array - 1 : add_allocation(bytes);
    if (!array)
        abort();
    *remembered = (size_t)(array - memory.allocations);
    array->key = key;
    array->since = sim_clock.block_start;
    return array->start;
}

static Phrase thread_text(const Access *access) {
    return phrase("thread %u of block %u", access->thread, access->block);
}

static Phrase place_text(const Allocation *allocation, const char *address) {
    return phrase("byte %td of a %s of %zu", address - allocation->start,
                  allocation->key ? "shared array" : "buffer", allocation->bytes);
}

static void refuse(const char *cause, const Access *access, const char *verb,
                   const Allocation *allocation, const char *address) {
    sim_clock.abandon(
        cause, source_line(access->instruction).text,
        phrase("%s %s %s", thread_text(access).text, verb, place_text(allocation, address).text));
}

static bool races_with(const Access *earlier, const Access *now, const Allocation *allocation) {
    if (earlier->phase < sim_clock.launch_start || earlier->phase < allocation->since)
        return false;
    return earlier->phase < sim_clock.block_start ||
           (earlier->phase == now->phase && earlier->thread != now->thread);
}

static void refuse_race(const Access *earlier, const char *earlier_verb, const Access *now,
                        const char *verb, const Allocation *allocation, const char *address) {
    const char *cause = allocation->key                          ? "shared-memory race"
                        : earlier->phase < sim_clock.block_start ? "race between blocks"
                                                                 : "race within a block";
    sim_clock.abandon(cause, source_line(now->instruction).text,
                      phrase("%s %s %s, which %s %s at %s", thread_text(now).text, verb,
                             place_text(allocation, address).text, thread_text(earlier).text,
                             earlier_verb, source_line(earlier->instruction).text));
}

static inline void check_cell(Allocation *allocation, const char *address, Cell *cell,
                              const Access *now, bool writes) {
    const char *verb = writes ? "writes" : "reads";
    if (races_with(&cell->writer, now, allocation))
        refuse_race(&cell->writer, "wrote", now, verb, allocation, address);
    if (writes) {
        for (int i = 0; i < READERS_KEPT; i++)
            if (races_with(&cell->readers[i], now, allocation))
                refuse_race(&cell->readers[i], "read", now, verb, allocation, address);
        cell->writer = *now;
        return;
    }
    if (cell->writer.phase < allocation->since &&
        (size_t)(address - allocation->start) >= allocation->uploaded)
        refuse("read of unwritten memory", now, verb, allocation, address);
    cell->readers[races_with(&cell->readers[0], now, allocation)] = *now;
}

/* An allocation holds one type between reuses, so its first access gives the cells' width. */
static __attribute__((noinline)) void check_access(const char *address, size_t size, bool writes,
                                                   const void *instruction) {
    Allocation **recent = &memory.recent[(uintptr_t)address / PAGE_BYTES % RECENT_PAGES];
    Allocation *allocation = *recent;
    if (!allocation || (size_t)(address - allocation->start) >= allocation->bytes)
        allocation = *recent = find_allocation(address);
    Access now = {sim_clock.phase, instruction, sim_clock.block, (uint16_t)sim_clock.thread};
    size_t offset = (size_t)(address - allocation->start);
    if (offset >= allocation->bytes || size > allocation->bytes - offset)
        refuse("access out of bounds", &now, writes ? "writes" : "reads", allocation, address);
    if ((offset & (size - 1)) != 0)
        refuse("misaligned access", &now,
               phrase("%s %zu bytes at", writes ? "writes" : "reads", size).text, allocation,
               address);
    bool mixes_types = allocation->key && allocation->key == memory.adopted;
    size_t width = mixes_types ? 1 : size < WIDEST_CELL ? size : WIDEST_CELL;
    if (allocation->bytes / width > MOST_CELLS)
        return;
    if (!allocation->cells) {
        allocation->width = width;
        allocation->cells = calloc(allocation->bytes / width + 1, sizeof(Cell));
        if (!allocation->cells)
            abort();
    }
    int shift = __builtin_ctzl(allocation->width);
    for (size_t at = offset; at < offset + size; at += allocation->width)
        check_cell(allocation, allocation->start + at, &allocation->cells[at >> shift], &now,
                   writes);
}

void checker_adopt_shared(const void *start, size_t bytes) {
    memory.adopted = start;
    memory.adopted_bytes = bytes;
}

/* An array of the checker's own stands in for the adopted memory. */
void checker_access(const void *address, size_t size, bool writes, const void *instruction) {
    size_t offset = (uintptr_t)address - (uintptr_t)memory.adopted;
    if (offset < memory.adopted_bytes)
        address = (char *)checker_shared(memory.adopted, memory.adopted_bytes) + offset;
    if ((uintptr_t)address - (uintptr_t)memory.range < RANGE_BYTES && memory.count > 0)
        check_access(address, size, writes, instruction);
}

/* What clang calls from the traced kernels, with -fsanitize-coverage=trace-loads,trace-stores. */
#define DEFINE_CALLBACK(name, size, writes)                                                        \
    void __sanitizer_cov_##name##size(const char *address);                                        \
    void __sanitizer_cov_##name##size(const char *address) {                                       \
        if ((uintptr_t)address - (uintptr_t)memory.range < RANGE_BYTES && memory.count > 0)        \
            check_access(address, size, writes, __builtin_return_address(0));                      \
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
