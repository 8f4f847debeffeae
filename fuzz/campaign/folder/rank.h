/* Which of two cases of one finding is kept. */
#pragma once
#include "fuzz/shrink/size.h"
#include "reports/stored/entry.h"

typedef struct {
    bool has_bug;     /* what 0.1 stored has none */
    bool is_sure;     /* it failed each time that it was run again */
    bool is_specific; /* it breaks a property that says more than `reference` */
    CaseSize size;
} Rank;

/* The rank of a checked case, whose entry in a summary is given. */
Rank rank_of(const FindingEntry *entry, Case *subject, Arena *arena);

/* The rank of a stored finding. */
bool rank_read(const char *folder, const FindingEntry *entry, Rank *rank, Status *status);

/* The surer is better, then one with a bug, then the one with fewer nodes, then that which says
 * more, then the smaller.
 */
bool rank_is_better(const Rank *rank, const Rank *other);
