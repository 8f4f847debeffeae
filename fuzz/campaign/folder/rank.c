#include "fuzz/campaign/folder/rank.h"

#include <math.h>
#include <string.h>

#include "graph/formats/case_files.h"
#include "props/property.h"

Rank rank_of(const FindingEntry *entry, Case *subject, Arena *arena) {
    return (Rank){*entry->bug != '\0', repeats_are_sure(entry->diagnosis.repeats),
                  strcmp(entry->property, reference_property) != 0, case_size(subject, arena)};
}

bool rank_read(const char *folder, const FindingEntry *entry, Rank *rank, Status *status) {
    Arena arena = {0};
    Case subject;
    bool is_read = case_read(folder, &arena, &subject, status);
    /* What another version found may hold an operator that this one lacks. Any other case is
     * better. */
    *rank = is_read ? rank_of(entry, &subject, &arena) : (Rank){.size = {{INFINITY}}};
    arena_free(&arena);
    return is_read || status->code == STATUS_UNSUPPORTED;
}

bool rank_is_better(const Rank *rank, const Rank *other) {
    if (rank->is_sure != other->is_sure)
        return rank->is_sure;
    if (rank->has_bug != other->has_bug)
        return rank->has_bug;
    if (rank->size.of[SIZE_NODES] == other->size.of[SIZE_NODES] &&
        rank->is_specific != other->is_specific)
        return rank->is_specific;
    return size_is_less(&rank->size, &other->size);
}
