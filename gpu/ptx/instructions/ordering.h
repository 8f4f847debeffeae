/* The modifiers by which an access to memory orders others. */
#pragma once

#include "gpu/ptx/machine/access.h"
#include "gpu/ptx/read/decoder.h"

typedef struct {
    bool is_strong;
    bool acquires;
    bool releases;
    Scope scope;
} Ordering;

/* Takes them, and the hints for caches. */
static inline Ordering take_ordering(Decoder *decoder) {
    enum { NONE = -1, WEAK, VOLATILE, RELAXED, ACQUIRE, RELEASE, BOTH, SEQUENTIAL };
    int kind = take_one(decoder, "weak|volatile|relaxed|acquire|release|acq_rel|sc");
    Scope scope = take_one(decoder, "cta|gpu|gl|sys|cluster") == 0 ? SCOPE_BLOCK : SCOPE_DEVICE;
    take_one(decoder, "ca|cg|cs|lu|cv|wb|wt");
    take_one(decoder, "mmio");
    take_one(decoder, "nc");
    take_all(decoder, "L1::");
    take_all(decoder, "L2::");
    return (Ordering){kind > WEAK, kind == ACQUIRE || kind >= BOTH, kind >= RELEASE, scope};
}

static inline unsigned ordering_kind(Ordering ordering) {
    return !ordering.is_strong
               ? 0
               : ACCESS_STRONG | (ordering.scope == SCOPE_BLOCK ? ACCESS_BLOCK_SCOPE : 0);
}

/* Shared memory reaches no other block, whatever the instruction says. */
static inline Scope scope_in(Ordering ordering, const Region *region) {
    return !region || region->kind == MEMORY_SHARED ? SCOPE_BLOCK : ordering.scope;
}

/* For a lane of a strong access that has been performed. */
static inline void observe(Warp *warp, const WarpAccess *access, unsigned lane, Ordering ordering) {
    if (warp->is_checked)
        order_observe(&warp->block->order, thread_of(warp, lane), access->places[lane],
                      scope_in(ordering, access->regions[lane]), ordering.acquires);
}

static inline void publish(Warp *warp, const WarpAccess *access, unsigned lane, Ordering ordering) {
    if (warp->is_checked)
        order_publish(&warp->block->order, thread_of(warp, lane), access->places[lane],
                      scope_in(ordering, access->regions[lane]), ordering.releases);
}
