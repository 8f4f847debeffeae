/* Each size class has its own stretch of addresses, cut into slots of one stride, so an address
 * gives its region by two shifts. A region fills at most a quarter of its slot, and a stray access
 * lands in the gap. Addresses are mapped only when they are used. */
#include "gpu/check/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/arena.h"
#include "base/unwritten.h"
#include "gpu/check/shadow.h"

enum {
    LEAST_CAPACITY_BITS = 13,
    GAP_BITS = 2,
    CLASS_BITS = 39,
    SIZE_CLASSES = CLASS_BITS - GAP_BITS - LEAST_CAPACITY_BITS,
    RANGE_BITS = 44,
    /* Slots of smaller regions are mapped together, and stay so. */
    LARGE_BYTES = 1 << 20,
    CHUNK_BYTES = LARGE_BYTES << GAP_BITS,
    QUARANTINED = 64, /* freed regions of a class, before one is used again */
    MOST_POISONED_BYTES = 16 << 20,
};

typedef struct {
    LIST(Region *) slots;
    Region *first_freed;
    Region *last_freed;
    size_t freed;
} SizeClass;

static struct {
    Arena arena;
    char *base;
    SizeClass classes[SIZE_CLASSES];
    LIST(Region *) registered;
    size_t in_use;
} memory;

static bool map_at(char *address, size_t bytes) {
    return mmap(address, bytes, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1,
                0) == address;
}

/* Linux puts nothing here by itself. A page at its end claims a range against another copy of this
 * code in the same process. */
static bool claim_range(void) {
    const size_t page = 1 << 16;
    for (uintptr_t range = 2; range <= 4 && !memory.base; range++) {
        char *base = (char *)(range << RANGE_BITS); /* NOLINT(performance-no-int-to-ptr) */
        if (map_at(base + ((size_t)1 << RANGE_BITS) - page, page))
            memory.base = base;
    }
    return memory.base != NULL;
}

static unsigned stride_bits(size_t size_class) {
    return (unsigned)size_class + LEAST_CAPACITY_BITS + GAP_BITS;
}

static size_t class_of(const void *address) {
    return ((uintptr_t)address - (uintptr_t)memory.base) >> CLASS_BITS;
}

static Region *add_slot(size_t size_class) {
    SizeClass *class = &memory.classes[size_class];
    size_t offset = class->slots.count << stride_bits(size_class);
    char *slot = memory.base + (size_class << CLASS_BITS) + offset;
    size_t capacity = (size_t)1 << (size_class + LEAST_CAPACITY_BITS);
    if (offset >> CLASS_BITS ||
        (capacity < LARGE_BYTES && offset % CHUNK_BYTES == 0 && !map_at(slot, CHUNK_BYTES)))
        return NULL;
    Region *region = ARENA_NEW(&memory.arena, Region, 1);
    *region = (Region){slot + capacity, .capacity = capacity, .is_freed = true};
    LIST_PUSH(&memory.arena, class->slots, region);
    return region;
}

static Region *take_slot(size_t size_class) {
    SizeClass *class = &memory.classes[size_class];
    Region *region = class->freed < QUARANTINED ? add_slot(size_class) : NULL;
    if (region || class->freed == 0)
        return region;
    region = class->first_freed;
    class->first_freed = region->next_freed;
    class->freed--;
    return region;
}

static void quarantine(Region *region) {
    SizeClass *class = &memory.classes[class_of(region->start)];
    *(class->freed++ ? &class->last_freed->next_freed : &class->first_freed) = region;
    class->last_freed = region;
}

static bool is_large(const Region *region) {
    return (size_t)1 << (class_of(region->start) + LEAST_CAPACITY_BITS) >= LARGE_BYTES;
}

Region *region_allocate(MemoryKind kind, size_t bytes) {
    static size_t most_bytes;
    if (!most_bytes)
        most_bytes = machine_memory();
    size_t size_class = 0;
    while (size_class < SIZE_CLASSES && (size_t)1 << (size_class + LEAST_CAPACITY_BITS) < bytes)
        size_class++;
    bool fits = size_class < SIZE_CLASSES && memory.in_use + bytes <= most_bytes;
    Region *region = fits && claim_range() ? take_slot(size_class) : NULL;
    if (!region)
        return NULL;
    if (is_large(region)) {
        region->capacity = (bytes + LARGE_BYTES - 1) / LARGE_BYTES * LARGE_BYTES;
        if (!map_at(region->start, region->capacity)) {
            quarantine(region);
            return NULL;
        }
    }
    *region = (Region){region->start, bytes, region->capacity, kind,
                       .counts_as_written = kind > MEMORY_HEAP && kind != MEMORY_SHARED};
    memory.in_use += bytes;
    if (region->counts_as_written && !is_large(region))
        memset(region->start, 0, bytes);
    if (!region->counts_as_written && bytes <= MOST_POISONED_BYTES)
        memory_poison(region->start, bytes + bytes % 2);
    return region;
}

Region *region_register(void *start, size_t bytes) {
    Region *region = malloc(sizeof *region);
    if (!region)
        return NULL;
    *region = (Region){start, bytes, bytes, MEMORY_REGISTERED, .counts_as_written = true};
    LIST_PUSH(&memory.arena, memory.registered, region);
    return region;
}

void region_free(Region *region) {
    shadow_free(region);
    if (region->kind == MEMORY_REGISTERED) {
        size_t index = 0;
        while (memory.registered.items[index] != region)
            index++;
        LIST_REMOVE(memory.registered, index);
        free(region);
        return;
    }
    if (is_large(region))
        munmap(region->start, region->capacity);
    memory.in_use -= region->bytes;
    region->is_freed = true;
    quarantine(region);
}

void region_reuse(Region *region, size_t bytes) {
    shadow_free(region);
    memory.in_use += bytes - region->bytes;
    region->bytes = bytes;
    region->counts_as_written = region->kind != MEMORY_DEVICE;
}

bool memory_is_simulated(const void *address) {
    return memory.base && ((uintptr_t)address - (uintptr_t)memory.base) >> RANGE_BITS == 0;
}

Region *region_near(const void *address) {
    size_t size_class = class_of(address);
    if (memory.base && size_class < SIZE_CLASSES) {
        const SizeClass *class = &memory.classes[size_class];
        size_t slot = (uintptr_t)address % ((size_t)1 << CLASS_BITS) >> stride_bits(size_class);
        return slot < class->slots.count ? class->slots.items[slot] : NULL;
    }
    LIST_EACH (region, memory.registered)
        if ((uintptr_t)address - (uintptr_t)(*region)->start < (*region)->bytes)
            return *region;
    return NULL;
}

Region *region_holding(const void *address, size_t bytes) {
    Region *region = region_near(address);
    return region_holds(region, address, bytes) ? region : NULL;
}

void memory_poison(void *address, size_t bytes) {
    uint16_t *words = address;
    for (size_t i = 0; i < bytes / 2; i++)
        words[i] = UNWRITTEN_PATTERN;
}

void memory_count_all_as_written(void) {
    for (size_t size_class = 0; size_class < SIZE_CLASSES; size_class++)
        LIST_EACH (region, memory.classes[size_class].slots)
            (*region)->counts_as_written |= (*region)->kind != MEMORY_SHARED;
}

size_t memory_in_use(void) {
    return memory.in_use;
}
