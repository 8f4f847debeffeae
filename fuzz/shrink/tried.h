/* The candidates that are known not to fail for the cause. Each round of passes proposes most of
 * them again, and on a real runtime each costs a build. */
#pragma once
#include "graph/case.h"

enum { TRIED_SLOTS = 4096 };

/* Starts zeroed. A newer candidate may push an older one out. */
typedef struct {
    uint64_t hashes[TRIED_SLOTS];
} Tried;

/* Of all that a target is given. */
uint64_t case_hash(const Case *subject, uint64_t seed, Arena *arena);

static inline bool tried_holds(const Tried *tried, uint64_t hash) {
    return tried->hashes[hash % TRIED_SLOTS] == hash;
}

static inline void tried_add(Tried *tried, uint64_t hash) {
    tried->hashes[hash % TRIED_SLOTS] = hash;
}
