#include "gpu/ptx/machine/meeting.h"

#include "gpu/ptx/machine/report.h"

void warp_park(Warp *warp, uint32_t lanes, const Instruction *next, GroupState state) {
    if (!lanes)
        return;
    warp->running.lanes &= ~lanes;
    Group *group = warp->parked;
    Group *end = group + warp->parked_count;
    while (group < end &&
           !(group->next == next && group->frame == warp->running.frame && group->state == state))
        group++;
    if (group == end)
        warp->parked[warp->parked_count++] = (Group){warp->running.frame, next, 0, state};
    group->lanes |= lanes;
}

/* Returns all the lanes that their masks name. */
static uint32_t post_members(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    const Meeting *meeting = instruction->detail;
    const uint32_t *masks = narrow_lanes(warp, meeting->members);
    uint32_t *members = warp->posted.members;
    uint32_t common = UINT32_MAX;
    for (unsigned lane = 0; lane < WARP_THREADS; lane++)
        common &= masks[lane];
    if (lanes == warp->live && (!meeting->members || common == UINT32_MAX)) {
        for (unsigned lane = 0; lane < WARP_THREADS; lane++)
            members[lane] = UINT32_MAX;
        return UINT32_MAX;
    }
    uint32_t named = 0;
    EACH_LANE (lane, lanes) {
        members[lane] = meeting->members ? masks[lane] : UINT32_MAX;
        if (!(members[lane] >> lane & 1)) {
            if (warp->is_checked)
                warp_note(warp, lane, violation_at(warp, CAUSE_WRONG_MASK, instruction),
                          "is not in its own mask, 0x%08x", members[lane]);
            members[lane] = lanes;
        }
        named |= members[lane];
    }
    taint_check(warp, instruction, meeting->members, lanes, "a mask");
    return named;
}

static void post_values(Warp *warp, Slot slot, uint32_t lanes) {
    Posted *posted = &warp->posted;
    const uint32_t *narrow = narrow_lanes(warp, slot);
    if (lanes == warp->live && !(slot & SLOT_IS_WIDE))
        for (unsigned lane = 0; lane < WARP_THREADS; lane++)
            posted->values[lane] = narrow[lane];
    else
        EACH_LANE (lane, lanes)
            posted->values[lane] = lane_get(warp, slot, lane);
    posted->taint =
        taint_union(taint_within(taint_of(warp, slot), lanes), taint_within(posted->taint, ~lanes));
}

/* A matrix load reads while the lanes meet, so the order holds on both sides of it. */
static GroupState hold_meeting(Warp *warp, const Instruction *instruction, uint32_t lanes,
                               uint32_t present) {
    const Meeting *meeting = instruction->detail;
    warp_order_if_tolerated(warp, present);
    GroupState state = meeting->finish(warp, instruction, lanes, present);
    warp_order_if_tolerated(warp, present);
    return state;
}

bool meeting_step(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    const Meeting *meeting = instruction->detail;
    uint32_t named = post_members(warp, instruction, lanes);
    if (meeting->posted)
        post_values(warp, meeting->posted, lanes);
    GroupState state =
        named & warp->live & ~lanes ? GROUP_WAITING : hold_meeting(warp, instruction, lanes, lanes);
    if (state != GROUP_READY)
        warp_park(warp, lanes, instruction + 1, state);
    return state == GROUP_READY && !warp->has_arrived && warp->block->run->end == GRID_FINISHED;
}

static const Instruction *awaited(const Group *group) {
    return group->next - 1;
}

/* The lanes that wait at the same kind of meeting as a lane, with the same mask. */
static uint32_t companions(const Warp *warp, const Group *own, unsigned lane) {
    const Meeting *meeting = awaited(own)->detail;
    const uint32_t *members = warp->posted.members;
    uint32_t lanes = 0;
    for (const Group *group = warp->parked; group < warp->parked + warp->parked_count; group++) {
        const Meeting *other = group->state == GROUP_WAITING ? awaited(group)->detail : NULL;
        if (!other || other->finish != meeting->finish || other->variant != meeting->variant)
            continue;
        EACH_LANE (each, group->lanes)
            if (group == own || !((members[each] ^ members[lane]) & warp->live))
                lanes |= 1U << each;
    }
    return lanes & members[lane];
}

static void note_parting(const Warp *warp, const Group *one, const Group *other) {
    Violation violation = {CAUSE_DIVERGENT_BARRIER, site_in(one->frame, awaited(one)),
                           site_in(other->frame, awaited(other)), warp->block->index};
    if (warp->is_checked)
        warp_note(warp, first_lane(one->lanes), violation,
                  "waits here, and thread %u of the same warp at %s",
                  thread_of(warp, first_lane(other->lanes)), site_text(violation.other_site).text);
}

static void finish(Warp *warp, uint32_t present) {
    Group met[WARP_THREADS];
    unsigned count = 0;
    for (unsigned i = warp->parked_count; i-- > 0;) {
        Group *group = &warp->parked[i];
        if (!(group->lanes & present))
            continue;
        met[count] = *group;
        met[count++].lanes &= present;
        group->lanes &= ~present;
        if (!group->lanes)
            *group = warp->parked[--warp->parked_count];
    }
    for (unsigned i = 0; i < count; i++) {
        const Meeting *meeting = awaited(&met[i])->detail;
        if (meeting->is_aligned && met[i].next != met[0].next)
            note_parting(warp, &met[i], &met[0]);
        warp_switch_to(warp, met[i]);
        warp_park(warp, met[i].lanes, met[i].next,
                  hold_meeting(warp, awaited(&met[i]), met[i].lanes, present));
    }
}

bool meetings_settle(Warp *warp) {
    for (const Group *group = warp->parked; group < warp->parked + warp->parked_count; group++) {
        uint32_t tried = 0;
        EACH_LANE (lane, group->state == GROUP_WAITING ? group->lanes : 0) {
            uint32_t named = warp->posted.members[lane] & warp->live;
            if (named != tried && companions(warp, group, lane) == named) {
                finish(warp, named);
                return true;
            }
            tried = named;
        }
    }
    return false;
}

static const Group *group_with(const Warp *warp, unsigned lane) {
    const Group *group = warp->parked;
    while (!(group->lanes >> lane & 1))
        group++;
    return group;
}

bool meetings_force(Warp *warp) {
    const Group *stuck = NULL;
    for (const Group *group = warp->parked; group < warp->parked + warp->parked_count; group++)
        if (group->state == GROUP_WAITING &&
            (!stuck || ((const Meeting *)awaited(group)->detail)->members))
            stuck = group;
    if (!stuck)
        return false;
    unsigned lane = first_lane(stuck->lanes);
    uint32_t present = companions(warp, stuck, lane);
    unsigned absent = first_lane(warp->posted.members[lane] & warp->live & ~present);
    if (!((const Meeting *)awaited(stuck)->detail)->members)
        note_parting(warp, stuck, group_with(warp, absent));
    else if (warp->is_checked)
        warp_note(warp, lane,
                  (Violation){CAUSE_WRONG_MASK, site_in(stuck->frame, awaited(stuck)), 0,
                              warp->block->index},
                  "waits for thread %u, which is in its mask 0x%08x and never comes",
                  thread_of(warp, absent), warp->posted.members[lane]);
    finish(warp, present);
    return true;
}
