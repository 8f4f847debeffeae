#include "gpu/ptx/machine/warp.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { LAPS_A_TURN = 4096 };

uint32_t true_lanes(const Warp *warp, Slot predicate) {
    const uint32_t *values = narrow_lanes(warp, predicate);
    uint32_t lanes = 0;
#ifdef __SSE2__
    for (size_t half = 0; half < 2; half++) {
        const __m128i *four = (const __m128i *)values + 4 * half;
        __m128i bytes =
            _mm_packs_epi16(_mm_packs_epi32(four[0], four[1]), _mm_packs_epi32(four[2], four[3]));
        lanes |= (uint32_t)_mm_movemask_epi8(bytes) << 16 * half;
    }
#else
    for (unsigned lane = 0; lane < WARP_THREADS; lane++)
        lanes |= values[lane] >> 31 << lane;
#endif
    return lanes;
}

void lanes_blend(void *restrict lanes_of_register, const void *restrict values, bool is_wide,
                 uint32_t lanes) {
    typedef uint32_t Words __attribute__((vector_size(16)));
    Words *target = lanes_of_register;
    const Words *fresh = values;
    if (lanes == UINT32_MAX && !is_wide) {
        memcpy(target, fresh, SLOT_BYTES);
        return;
    }
    Words bits = is_wide ? (Words){1, 1, 2, 2} : (Words){1, 2, 4, 8};
    for (size_t i = 0; lanes; i++, lanes >>= is_wide ? 2 : 4) {
        Words chosen = (Words)((bits & lanes) == bits);
        target[i] = (fresh[i] & chosen) | (target[i] & ~chosen);
    }
}

static inline void compute_into(void *result, const Warp *warp, const Instruction *instruction,
                                LaneFunction compute, uint32_t lanes) {
    const Slot *slots = instruction->slots;
    compute(result, slot_at(warp, slots[1]), slot_at(warp, slots[2]), slot_at(warp, slots[3]),
            slot_at(warp, slots[4]), lanes);
}

void warp_compute(Warp *warp, const Instruction *instruction, LaneFunction compute,
                  uint32_t lanes) {
    Taint taint = warp->has_taints ? taint_of_result(warp, instruction, lanes) : (Taint){0};
    Slot result = instruction->slots[0];
    _Alignas(32) uint64_t values[WARP_THREADS];
    bool keeps_others = lanes != (warp->running.frame->lanes & warp->live);
    compute_into(keeps_others ? values : slot_at(warp, result), warp, instruction, compute, lanes);
    if (keeps_others)
        lanes_blend(slot_at(warp, result), values, result & SLOT_IS_WIDE, lanes);
    taint_set(warp, result, lanes, taint);
}

static void run_group(Warp *warp) {
    for (;;) {
        const Instruction *instruction = warp->running.next;
        uint32_t lanes = warp->running.lanes;
        if (!warp->has_taints && lanes == (warp->running.frame->lanes & warp->live))
            for (; instruction->compute && !instruction->guard; instruction++)
                compute_into(slot_at(warp, instruction->slots[0]), warp, instruction,
                             instruction->compute, lanes);
        warp->running.next = instruction + 1;
        if (instruction->guard) {
            taint_check_branch(warp, instruction, lanes);
            lanes &= true_lanes(warp, instruction->guard) ^ instruction->guard_flip;
            if (!lanes)
                continue;
        }
        if (instruction->compute)
            warp_compute(warp, instruction, instruction->compute, lanes);
        else if (!instruction->step(warp, instruction, lanes))
            return;
    }
}

GroupState warp_lap(Warp *warp, const Instruction *instruction) {
    bool is_waiting = warp->polled && warp->polled == warp->last_polled;
    warp->last_polled = warp->polled ? warp->polled : warp->last_polled;
    if (!is_waiting && ++warp->laps % LAPS_A_TURN != 0) {
        warp->polled = 0;
        return GROUP_READY;
    }
    warp->is_busy |= !warp->polled;
    warp->polled = 0;
    warp->last_loop_site = site_in(warp->running.frame, instruction);
    return GROUP_SPINNING;
}

/* The deepest call first, and then the earliest place, so that lanes that have parted meet again.
 */
static bool choose_group(Warp *warp) {
    Group *best = NULL;
    for (Group *group = warp->parked; group < warp->parked + warp->parked_count; group++)
        if (group->state == GROUP_READY &&
            (!best || group->frame->depth > best->frame->depth ||
             (group->frame->depth == best->frame->depth && group->next < best->next)))
            best = group;
    if (!best)
        return false;
    warp_switch_to(warp, *best);
    *best = warp->parked[--warp->parked_count];
    return true;
}

static bool wake_spinners(Warp *warp) {
    bool has_any = false;
    for (Group *group = warp->parked; group < warp->parked + warp->parked_count; group++) {
        if (group->state == GROUP_SPINNING) {
            group->state = GROUP_READY;
            has_any = true;
        }
    }
    return has_any;
}

WarpPause warp_run(Warp *warp) {
    warp->has_arrived = warp->is_busy = false;
    while (warp->block->run->end == GRID_FINISHED) {
        if (choose_group(warp)) {
            run_group(warp);
            warp_park(warp, warp->running.lanes, warp->running.next, GROUP_READY);
        } else if (!meetings_settle(warp)) {
            if (wake_spinners(warp))
                return warp->is_busy ? WARP_YIELDED : WARP_SPINNING;
            if (!meetings_force(warp))
                return WARP_IDLE;
        }
        if (warp->has_arrived)
            return WARP_YIELDED;
    }
    return WARP_IDLE;
}
