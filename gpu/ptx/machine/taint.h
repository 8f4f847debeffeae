/* Follows undefined values through registers. One is a defect only when it reaches a result, a
 * branch or an address, since right kernels load padding and drop it. */
#pragma once

#include "gpu/ptx/machine/state.h"

typedef enum {
    FROM_GLOBAL = 1,
    FROM_SHARED,
    FROM_LOCAL,
    FROM_ABSENT_LANE,
    /* Added to one of the first three while it is a plain copy of bytes that lay beside written
     * ones. That may be a struct's padding, so it may be stored. */
    FROM_PADDING = 8,
    ORIGIN_BITS = 4,
} OriginKind;

static inline Origin origin_at(Site site, unsigned kind) {
    return site << ORIGIN_BITS | kind;
}

static inline Taint taint_of(const Warp *warp, Slot slot) {
    return warp->has_taints && !(slot & SLOT_IS_CONSTANT)
               ? warp->running.frame->taints[register_index(slot)]
               : (Taint){0};
}

/* Either's lanes. */
static inline Taint taint_union(Taint one, Taint other) {
    bool prefers_other = other.lanes && (!one.lanes || one.origin & FROM_PADDING);
    return (Taint){one.lanes | other.lanes, prefers_other ? other.origin : one.origin};
}

static inline Taint taint_within(Taint taint, uint32_t lanes) {
    return (Taint){taint.lanes & lanes, taint.origin};
}

static inline Taint taint_computed(Taint taint) {
    return (Taint){taint.lanes, taint.origin & ~(Origin)FROM_PADDING};
}

/* `lanes` of a register have been written, and those that `taint` has are undefined. */
static inline void taint_set(Warp *warp, Slot slot, uint32_t lanes, Taint taint) {
    taint.lanes &= warp->is_checked && slot >= FIRST_FREE_SLOT ? lanes : 0;
    if (!warp->has_taints && !taint.lanes)
        return;
    Frame *frame = warp->running.frame;
    Taint *own = &frame->taints[register_index(slot)];
    *own = taint_union(taint, taint_within(*own, ~lanes));
    warp->has_taints = frame->has_taints = true;
}

/* The taint that an operation's result is about to have. */
Taint taint_of_result(const Warp *warp, const Instruction *instruction, uint32_t lanes);

/* The same as taint_check. A tuned library computes on the unwritten rows of a tile in shared
 * memory, branches and all, and then stores none of them. */
void taint_check_branch(const Warp *warp, const Instruction *instruction, uint32_t lanes);

/* Reports an undefined value, if there is one. `use` is "a store", "a branch" or the like. */
void taint_report(const Warp *warp, const Instruction *instruction, Taint taint, const char *use);

static inline void taint_check(const Warp *warp, const Instruction *instruction, Slot slot,
                               uint32_t lanes, const char *use) {
    if (warp->has_taints)
        taint_report(warp, instruction, taint_within(taint_of(warp, slot), lanes), use);
}
