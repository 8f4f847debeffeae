#include "gpu/ptx/machine/barrier.h"

#include "gpu/ptx/machine/report.h"
#include "gpu/ptx/machine/warp.h"

GroupState barrier_arrive(Warp *warp, const Instruction *instruction, uint32_t lanes,
                          uint32_t present) {
    (void)present;
    const BarrierDetail *detail = instruction->detail;
    Block *block = warp->block;
    warp->barrier = narrow_lanes(warp, detail->number)[first_lane(lanes)] % BARRIERS;
    Barrier *barrier = &block->barriers[warp->barrier];
    uint32_t threads = detail->threads ? narrow_lanes(warp, detail->threads)[first_lane(lanes)] : 0;
    if (!(block->used_barriers >> warp->barrier & 1))
        *barrier = (Barrier){0};
    block->used_barriers |= 1U << warp->barrier;
    barrier->warps |= 1U << warp->index;
    barrier->expected = threads < block->warp_count * WARP_THREADS ? threads : 0;
    if (detail->vote) {
        taint_check(warp, instruction, detail->vote, lanes, "a vote");
        barrier->votes += (unsigned)__builtin_popcount(lanes);
        barrier->ayes += (unsigned)__builtin_popcount(lanes & true_lanes(warp, detail->vote));
    }
    warp->last_store_lanes = 0;
    if (detail->mode != BARRIER_ARRIVE)
        return GROUP_AT_BARRIER;
    if (warp->is_checked)
        barrier->gathered = order_arrive(&block->order, warp->index, lanes, barrier->gathered);
    warp->has_arrived = true;
    return GROUP_READY;
}

static bool waits_at(const Warp *warp, unsigned number) {
    for (unsigned i = 0; i < warp->parked_count; i++)
        if (warp->parked[i].state != GROUP_AT_BARRIER)
            return false;
    return warp->barrier == number && warp->parked_count > 0;
}

/* Whether a thread at one instruction can come to another with no loop, and no barrier between. */
static bool leads_to(const Function *kernel, const Instruction *from, const Instruction *to) {
    if (to <= from)
        return false;
    size_t length = (size_t)(to - from);
    bool *is_reached = g_new0(bool, length + 1);
    is_reached[1] = true;
    for (size_t i = 1; i < length; i++) {
        const Instruction *at = from + i;
        if (!is_reached[i])
            continue;
        is_reached[i + 1] |= at->flow == FLOW_ON || at->guard;
        const Instruction *next = at->flow == FLOW_BRANCH ? &kernel->code.items[at->target] : at;
        if (next > at && next <= to)
            is_reached[next - from] = true;
    }
    bool leads = is_reached[length];
    g_free(is_reached);
    return leads;
}

static const Instruction *kernel_place(const Warp *warp) {
    return place_in_kernel(warp->parked[0].frame, warp->parked[0].next - 1);
}

static Site waiting_site(const Warp *warp) {
    return site_in(warp->parked[0].frame, warp->parked[0].next - 1);
}

static bool is_aligned(const Warp *warp) {
    return ((const Meeting *)warp->parked[0].next[-1].detail)->is_aligned;
}

/* Threads may return early, and warps may have code of their own with its own barriers. It is a
 * defect when some have gone past the barrier at which others wait. */
static void check_convergence(const Block *block, uint32_t waiting) {
    const Function *kernel = block->run->kernel->function;
    const Warp *first = &block->warps[first_lane(waiting)];
    Violation violation = {CAUSE_DIVERGENT_BARRIER, waiting_site(first), 0, block->index};
    if (!is_aligned(first))
        return;
    if (block->leaver_store && leads_to(kernel, kernel_place(first), block->leaver_store))
        warp_note(first, first_lane(first->live), violation,
                  "waits here, and thread %u has gone past to the end", block->leaver);
    EACH_LANE (index, waiting) {
        const Warp *other = &block->warps[index];
        const Instruction *places[] = {kernel_place(first), kernel_place(other)};
        if (!is_aligned(other) ||
            !(leads_to(kernel, places[0], places[1]) || leads_to(kernel, places[1], places[0])))
            continue;
        violation.other_site = waiting_site(other);
        warp_note(first, first_lane(first->live), violation, "waits here, and thread %u at %s",
                  thread_of(other, first_lane(other->live)), site_text(violation.other_site).text);
        return;
    }
}

static void order_waiters(Block *block, const Barrier *barrier, uint32_t waiting) {
    if (waiting == block->live_warps) {
        if (barrier->expected == 0)
            check_convergence(block, waiting);
        order_barrier(&block->order);
        block->leaver_store = NULL;
        return;
    }
    const VectorClock *gathered = barrier->gathered;
    EACH_LANE (index, waiting)
        gathered = order_arrive(&block->order, index, UINT32_MAX, gathered);
    EACH_LANE (index, waiting)
        order_depart(&block->order, index, block->warps[index].live, gathered);
}

static void release(Warp *warp, const Barrier *barrier) {
    for (Group *group = warp->parked; group < warp->parked + warp->parked_count; group++) {
        const BarrierDetail *detail = group->next[-1].detail;
        group->state = GROUP_READY;
        if (!detail->vote)
            continue;
        bool holds = detail->mode == BARRIER_ALL ? barrier->ayes == barrier->votes : barrier->ayes;
        warp_switch_to(warp, *group);
        EACH_LANE (lane, group->lanes)
            narrow_lanes(warp, detail->result)[lane] =
                detail->mode == BARRIER_COUNT ? barrier->ayes : -(uint32_t)holds;
        taint_set(warp, detail->result, group->lanes, (Taint){0});
    }
}

static uint32_t waiting_warps(const Block *block, unsigned number) {
    uint32_t waiting = 0;
    EACH_LANE (index, block->barriers[number].warps)
        waiting |= (uint32_t)waits_at(&block->warps[index], number) << index;
    return waiting;
}

bool barriers_open(Block *block) {
    uint32_t before = block->used_barriers;
    EACH_LANE (number, before) {
        const Barrier *barrier = &block->barriers[number];
        if (barrier->expected
                ? (unsigned)__builtin_popcount(barrier->warps) * WARP_THREADS < barrier->expected
                : block->live_warps & ~barrier->warps)
            continue;
        uint32_t waiting = waiting_warps(block, number);
        if (waiting && block->run->request->is_checked)
            order_waiters(block, barrier, waiting);
        EACH_LANE (index, waiting)
            release(&block->warps[index], barrier);
        block->used_barriers &= ~(1U << number);
    }
    return block->used_barriers != before;
}

void barriers_report_deadlock(Block *block) {
    const Warp *warp = &block->warps[first_lane(block->live_warps)];
    const Barrier *barrier = &block->barriers[warp->barrier];
    warp_note(warp, first_lane(warp->live),
              (Violation){CAUSE_DIVERGENT_BARRIER, waiting_site(warp), 0, block->index},
              "waits at barrier %u for %u threads, and only %d come", warp->barrier,
              barrier->expected ? barrier->expected : block->run->block_threads,
              __builtin_popcount(barrier->warps) * WARP_THREADS);
    run_stop(block->run, GRID_DEADLOCKED);
}
