#include "gpu/log/coverage.h"

#include <stdatomic.h>
#include <string.h>
#include <xxhash.h>

enum { MOST_ITEMS = 1 << 17, SLOTS = 4 * MOST_ITEMS, TEXT_BYTES = 16 << 20 };

typedef struct {
    uint32_t name; /* where it starts in `text` */
    uint32_t line;
    _Atomic uint64_t count;
    _Atomic bool was_added;
} Item;

typedef struct {
    uint64_t hash;
    uint32_t value; /* 0 in an empty slot */
} Slot;

/* Only the pages that are touched take memory. Items and names are only added, and each is whole
 * before it is counted, so a reader needs no lock. */
struct KernelCoverage {
    SharedFile file;
    _Atomic size_t item_count;
    size_t text_used;
    Item items[MOST_ITEMS];
    Slot slots[SLOTS]; /* a name's gives its start in `text`, and an item's its index, plus 1 */
    char text[TEXT_BYTES];
};

KernelCoverage *kernel_coverage_new(Status *status) {
    return shared_file_new(sizeof(KernelCoverage), status);
}

KernelCoverage *kernel_coverage_open(const char *path, Status *status) {
    return shared_file_open(path, sizeof(KernelCoverage), status);
}

void kernel_coverage_close(KernelCoverage *coverage) {
    if (coverage)
        shared_file_close(&coverage->file, sizeof *coverage);
}

const char *kernel_coverage_path(const KernelCoverage *coverage) {
    return coverage->file.path;
}

/* The slot with a hash, or the empty one where it belongs. Half of all stay empty. */
static Slot *find_slot(KernelCoverage *coverage, uint64_t hash) {
    size_t index = hash % SLOTS;
    while (coverage->slots[index].value && coverage->slots[index].hash != hash)
        index = (index + 1) % SLOTS;
    return &coverage->slots[index];
}

/* Returns where a name starts in the text, plus 1; or 0 if there is no room for it. */
static uint32_t find_name(KernelCoverage *coverage, const char *name, uint64_t hash) {
    size_t size = strlen(name) + 1;
    Slot *slot = find_slot(coverage, hash);
    if (!slot->value && size < TEXT_BYTES - coverage->text_used) {
        size_t start = coverage->text_used;
        coverage->text_used += size;
        memcpy(coverage->text + start, name, size);
        *slot = (Slot){hash, (uint32_t)start + 1};
    }
    return slot->value;
}

/* Adds the item if it is new. Returns NULL if there is no room for it. */
static Item *find_item(KernelCoverage *coverage, const char *name, uint32_t line) {
    uint64_t name_hash = XXH3_64bits(name, strlen(name));
    uint64_t hash = XXH3_64bits_withSeed(&line, sizeof line, name_hash);
    shared_file_lock(&coverage->file);
    uint32_t found = find_slot(coverage, hash)->value;
    uint32_t text =
        !found && coverage->item_count < MOST_ITEMS ? find_name(coverage, name, name_hash) : 0;
    if (text) {
        coverage->items[coverage->item_count] = (Item){text - 1, line};
        found = (uint32_t)++coverage->item_count;
        *find_slot(coverage, hash) = (Slot){hash, found};
    }
    shared_file_unlock(&coverage->file);
    return found ? &coverage->items[found - 1] : NULL;
}

bool kernel_coverage_add(KernelCoverage *coverage, const char *kernel) {
    Item *item = find_item(coverage, kernel, 0);
    return item && !atomic_exchange(&item->was_added, true);
}

uint64_t kernel_coverage_count(KernelCoverage *coverage, const char *kernel) {
    Item *item = find_item(coverage, kernel, 0);
    return item ? item->count++ : 0;
}

void kernel_coverage_note_line(KernelCoverage *coverage, const char *file, uint32_t line,
                               bool is_reached) {
    /* The compiler gives line 0 to code of its own. */
    Item *item = line > 0 ? find_item(coverage, file, line) : NULL;
    if (item && is_reached)
        item->count = 1;
}

bool kernel_coverage_read(const KernelCoverage *coverage, size_t index, CoverageItem *item) {
    if (index >= coverage->item_count || index >= MOST_ITEMS)
        return false;
    const Item *stored = &coverage->items[index];
    *item = (CoverageItem){coverage->text + stored->name % TEXT_BYTES, stored->line, stored->count};
    return true;
}
