#include "gpu/ptx/machine/taint.h"

#include "gpu/ptx/machine/report.h"

static uint32_t zero_lanes(const Warp *warp, Slot slot, uint32_t lanes) {
    uint32_t zero = 0;
    EACH_LANE (lane, lanes)
        zero |= (uint32_t)(lane_get(warp, slot, lane) == 0) << lane;
    return zero;
}

/* The lanes in which a defined source settles an `and` or an `or`. */
static uint32_t settled_lanes(const Warp *warp, const Slot *slots, const Taint *taints,
                              uint32_t lanes, bool by_zero) {
    uint32_t settled = 0;
    for (size_t i = 0; i < 2; i++) {
        uint32_t defined = lanes & ~taints[i].lanes;
        settled |= zero_lanes(warp, slots[i], defined) ^ (by_zero ? 0 : defined);
    }
    return settled;
}

/* A constant is no part: bits that are or-ed into an undefined value leave it so. */
static uint32_t wholly_tainted(const Slot *slots, const Taint *taints) {
    uint32_t lanes = UINT32_MAX;
    for (size_t i = 0; i < 2; i++)
        lanes &= slots[i] & SLOT_IS_CONSTANT ? UINT32_MAX : taints[i].lanes;
    return lanes;
}

Taint taint_of_result(const Warp *warp, const Instruction *instruction, uint32_t lanes) {
    const Slot *slots = instruction->slots + 1;
    Taint taints[MOST_SOURCES];
    Taint any = {0};
    for (size_t i = 0; i < MOST_SOURCES; i++) {
        taints[i] = taint_within(taint_of(warp, slots[i]), lanes);
        any = taint_union(any, taints[i]);
    }
    if (!any.lanes)
        return any;
    switch (instruction->operation->dependence) {
    case DEPENDS_AS_COPY:
        return any;
    case DEPENDS_ON_CHOSEN: {
        uint32_t takes_second = zero_lanes(warp, slots[2], any.lanes);
        return taint_union(taint_computed(taints[2]),
                           taint_union(taint_within(taints[0], ~takes_second),
                                       taint_within(taints[1], takes_second)));
    }
    case DEPENDS_UNLESS_FALSE:
        return taint_within(any, ~settled_lanes(warp, slots, taints, any.lanes, true));
    case DEPENDS_UNLESS_TRUE:
        return taint_within(any, ~settled_lanes(warp, slots, taints, any.lanes, false));
    case DEPENDS_ON_ALL_PARTS:
        return taint_within(any, wholly_tainted(slots, taints));
    default:
        return taint_computed(any);
    }
}

void taint_report(const Warp *warp, const Instruction *instruction, Taint taint, const char *use) {
    static const char *const SOURCES[] = {
        [FROM_GLOBAL] = "global memory that nothing has written",
        [FROM_SHARED] = "shared memory that its block has not written",
        [FROM_LOCAL] = "local memory that its thread has not written",
        [FROM_ABSENT_LANE] = "a lane that takes no part in the shuffle"};
    if (!taint.lanes)
        return;
    unsigned kind = taint.origin % FROM_PADDING;
    Violation violation = {kind == FROM_ABSENT_LANE ? CAUSE_WRONG_MASK : CAUSE_UNWRITTEN,
                           taint.origin >> ORIGIN_BITS, 0, warp->block->index};
    LaunchCheck *check = &warp->block->run->check;
    if (launch_wants(check, violation))
        launch_note(
            check, violation, "a value from %s reaches %s of %s at %s", SOURCES[kind], use,
            launch_thread_text(check, violation.block, thread_of(warp, first_lane(taint.lanes)))
                .text,
            site_text(site_in(warp->running.frame, instruction)).text);
}

void taint_check_branch(const Warp *warp, const Instruction *instruction, uint32_t lanes) {
    bool is_from_tile = taint_of(warp, instruction->guard).origin % FROM_PADDING == FROM_SHARED;
    if (!is_from_tile || warp->block->run->check.tolerance != TOLERATES_IDIOMS)
        taint_check(warp, instruction, instruction->guard, lanes, "a branch");
}
