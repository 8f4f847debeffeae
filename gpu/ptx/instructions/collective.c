/* What lanes do together: shuffles, votes, matches, reductions and barriers. */
#include "gpu/ptx/instructions/families.h"
#include "gpu/ptx/machine/barrier.h"
#include "gpu/ptx/machine/warp.h"

typedef struct {
    Meeting meeting;
    Slot result;
    Slot flag; /* a predicate that it gives too; or NO_SLOT */
    Slot lane;
    Slot limits;
} Exchange;

enum { UP, DOWN, BUTTERFLY, INDEXED };

static void give(Warp *warp, const Exchange *exchange, uint32_t lanes, const uint32_t *values,
                 const uint32_t *flags, Taint taint) {
    lanes_blend(slot_at(warp, exchange->result), values, false, lanes);
    taint_set(warp, exchange->result, lanes, taint);
    lanes_blend(slot_at(warp, exchange->flag), flags, false, lanes);
    taint_set(warp, exchange->flag, lanes, (Taint){0});
    order_warp_exchange(&warp->block->order, warp->index);
}

/* For every lane, the one that it reads and whether that is in range. Returns whether some mask
 * lacks the lane that is read. */
static VECTORIZED bool find_sources(const Warp *warp, const Exchange *exchange, uint32_t present,
                                    uint32_t *restrict sources, uint32_t *restrict inside) {
    const uint32_t *asked = narrow_lanes(warp, exchange->lane);
    const uint32_t *limits = narrow_lanes(warp, exchange->limits);
    /* Masks, since branches would keep the loop from being vectorized. */
    uint32_t is_mode[INDEXED + 1] = {0};
    is_mode[exchange->meeting.variant] = UINT32_MAX;
    uint32_t lacks = 0;
    for (unsigned lane = 0; lane < WARP_THREADS; lane++) {
        unsigned distance = asked[lane] % WARP_THREADS;
        unsigned segment = (limits[lane] >> 8) % WARP_THREADS;
        int bound = (int)((lane & segment) | (limits[lane] % WARP_THREADS & ~segment));
        int from = (int)(((lane - distance) & is_mode[UP]) | ((lane + distance) & is_mode[DOWN]) |
                         ((lane ^ distance) & is_mode[BUTTERFLY]) |
                         (((lane & segment) | (distance & ~segment)) & is_mode[INDEXED]));
        bool is_inside = (from ^ (int)is_mode[UP]) <= (bound ^ (int)is_mode[UP]);
        sources[lane] = is_inside ? (unsigned)from : lane;
        inside[lane] = -(uint32_t)is_inside;
        lacks |= ~(present & warp->posted.members[lane]) >> sources[lane];
    }
    return lacks & 1;
}

static GroupState shuffle(Warp *warp, const Instruction *instruction, uint32_t lanes,
                          uint32_t present) {
    const Exchange *exchange = instruction->detail;
    const Posted *posted = &warp->posted;
    _Alignas(32) uint32_t sources[WARP_THREADS];
    _Alignas(32) uint32_t inside[WARP_THREADS];
    _Alignas(32) uint32_t values[WARP_THREADS];
    bool has_gaps = find_sources(warp, exchange, present, sources, inside);
    for (unsigned lane = 0; lane < WARP_THREADS; lane++)
        values[lane] = (uint32_t)posted->values[sources[lane]];
    uint32_t absent = 0;
    Taint taint = {0, posted->taint.origin};
    EACH_LANE (lane, has_gaps || posted->taint.lanes ? lanes : 0) {
        uint32_t takes_part = (present & posted->members[lane]) >> sources[lane] & 1;
        values[lane] *= takes_part;
        absent |= (takes_part ^ 1) << lane;
        taint.lanes |= (posted->taint.lanes >> sources[lane] & takes_part) << lane;
    }
    Origin gap = origin_at(site_in(warp->running.frame, instruction), FROM_ABSENT_LANE);
    taint = taint_union(taint_union(taint, (Taint){absent, gap}),
                        taint_computed(taint_within(taint_of(warp, exchange->lane), lanes)));
    give(warp, exchange, lanes, values, inside, taint);
    return GROUP_READY;
}

typedef enum {
    VOTE_ALL,
    VOTE_ANY,
    VOTE_SAME,
    BALLOT,
    MATCH_ANY,
    MATCH_ALL,
    SUM,
    LEAST,
    GREATEST,
    AND,
    OR,
    XOR,
    SIGNED = 16, /* added to LEAST or GREATEST */
} Poll;

static uint32_t reduce(const Posted *posted, uint32_t members, unsigned variant) {
    uint32_t flip = variant & SIGNED ? 1U << 31 : 0;
    Poll poll = variant & ~(unsigned)SIGNED;
    uint32_t result = (uint32_t)posted->values[first_lane(members)];
    EACH_LANE (lane, members & (members - 1)) {
        uint32_t value = (uint32_t)posted->values[lane];
        bool is_less = (value ^ flip) < (result ^ flip);
        result = poll == SUM   ? result + value
                 : poll == AND ? result & value
                 : poll == OR  ? result | value
                 : poll == XOR ? result ^ value
                               : (is_less == (poll == LEAST) ? value : result);
    }
    return result;
}

static uint32_t poll_result(const Posted *posted, unsigned own, uint32_t members,
                            unsigned variant) {
    if (variant >= SUM)
        return reduce(posted, members, variant);
    uint32_t ayes = 0;
    EACH_LANE (lane, members)
        ayes |= (uint32_t)(variant >= MATCH_ANY ? posted->values[lane] == posted->values[own]
                                                : posted->values[lane] >> 31)
                << lane;
    switch (variant) {
    case VOTE_ALL:
        return -(uint32_t)(ayes == members);
    case VOTE_ANY:
        return -(uint32_t)(ayes != 0);
    case VOTE_SAME:
        return -(uint32_t)(ayes == 0 || ayes == members);
    case MATCH_ALL:
        return ayes == members ? ayes : 0;
    default:
        return ayes;
    }
}

/* A ballot or a match has a bit for each lane, and an undefined one may be masked off. */
static GroupState poll(Warp *warp, const Instruction *instruction, uint32_t lanes,
                       uint32_t present) {
    const Exchange *exchange = instruction->detail;
    const Posted *posted = &warp->posted;
    unsigned variant = exchange->meeting.variant;
    _Alignas(16) uint32_t values[WARP_THREADS];
    _Alignas(16) uint32_t flags[WARP_THREADS];
    Taint taint = taint_computed((Taint){0, posted->taint.origin});
    uint32_t last_members = 0;
    uint32_t result = 0;
    EACH_LANE (lane, lanes) {
        uint32_t members = posted->members[lane] & present;
        if (members != last_members || variant == MATCH_ANY)
            result = poll_result(posted, lane, members, variant);
        last_members = members;
        values[lane] = result;
        flags[lane] = -(uint32_t)(result != 0);
        uint32_t relevant = variant == BALLOT || variant == MATCH_ANY ? 1U << lane : members;
        taint.lanes |= (uint32_t)((posted->taint.lanes & relevant) != 0) << lane;
    }
    give(warp, exchange, lanes, values, flags, taint);
    return GROUP_READY;
}

static Exchange read_exchange(Decoder *decoder, Finish finish, int variant, Type type,
                              size_t mask) {
    const Operand *operands = decoder->now.operands;
    require(decoder, take(decoder, "sync") && variant >= 0);
    Exchange exchange = {{finish, (unsigned)variant, source(decoder, &operands[mask], TYPE_U32),
                          source(decoder, &operands[1], type)}};
    bool has_flag = operands->kind == OPERAND_PAIR;
    exchange.result = target(decoder, has_flag ? &operands->items[0] : operands, TYPE_U32);
    exchange.flag = has_flag ? target(decoder, &operands->items[1], TYPE_PRED) : NO_SLOT;
    return exchange;
}

static void decode_shfl(Decoder *decoder) {
    Exchange exchange =
        read_exchange(decoder, shuffle, take_one(decoder, "up|down|bfly|idx"), TYPE_F32, 4);
    exchange.lane = source(decoder, &decoder->now.operands[2], TYPE_U32);
    exchange.limits = source(decoder, &decoder->now.operands[3], TYPE_U32);
    EMIT_STEP(decoder, meeting_step, exchange);
}

static void decode_vote(Decoder *decoder) {
    Exchange exchange =
        read_exchange(decoder, poll, take_one(decoder, "all|any|uni|ballot"), TYPE_PRED, 2);
    EMIT_STEP(decoder, meeting_step, exchange);
}

static void decode_match(Decoder *decoder) {
    int mode = take_one(decoder, "any|all");
    Exchange exchange =
        read_exchange(decoder, poll, mode < 0 ? -1 : MATCH_ANY + mode, decoder->now.types[0], 2);
    EMIT_STEP(decoder, meeting_step, exchange);
}

static void decode_redux(Decoder *decoder) {
    Type type = decoder->now.types[0];
    int verb = type_is_integer(type) ? take_one(decoder, "add|min|max|and|or|xor") : -1;
    Exchange exchange = read_exchange(
        decoder, poll, verb < 0 ? -1 : SUM + verb + (type_is_signed(type) ? SIGNED : 0), TYPE_U32,
        2);
    EMIT_STEP(decoder, meeting_step, exchange);
}

static bool give_active_mask(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    EACH_LANE (lane, lanes)
        narrow_lanes(warp, instruction->slots[0])[lane] = lanes;
    taint_set(warp, instruction->slots[0], lanes, (Taint){0});
    return true;
}

static void decode_activemask(Decoder *decoder) {
    Slot result = target(decoder, &decoder->now.operands[0], TYPE_U32);
    emit_step(decoder, give_active_mask, NULL, 0)->slots[0] = result;
}

/* Each mask among the lanes is a meeting of its own. */
static GroupState synchronize_warp(Warp *warp, const Instruction *instruction, uint32_t lanes,
                                   uint32_t present) {
    (void)instruction;
    for (uint32_t left = warp->is_checked ? lanes : 0; left;) {
        uint32_t members = warp->posted.members[first_lane(left)] & present;
        order_warp_sync(&warp->block->order, warp->index, members, members == warp->live);
        left &= ~members;
    }
    return GROUP_READY;
}

static void decode_barrier(Decoder *decoder) {
    const Statement *now = &decoder->now;
    if (take(decoder, "warp")) {
        require(decoder, take(decoder, "sync"));
        Meeting meeting = {synchronize_warp, .members = source(decoder, now->operands, TYPE_U32)};
        EMIT_STEP(decoder, meeting_step, meeting);
        return;
    }
    take(decoder, "cta");
    bool reduces = take(decoder, "red");
    int mode = reduces ? take_one(decoder, "popc|and|or") : take_one(decoder, "sync|arrive");
    if (!require(decoder, mode >= 0 && now->operand_count > 2 * (size_t)reduces))
        return;
    BarrierDetail barrier = {
        {barrier_arrive, .is_aligned = take(decoder, "aligned") || strcmp(now->name, "bar") == 0},
        (BarrierMode)(mode + (reduces ? BARRIER_COUNT : 0))};
    barrier.meeting.variant = barrier.mode;
    const Operand *operands = now->operands + reduces;
    barrier.number = source(decoder, &operands[0], TYPE_U32);
    if (now->operand_count > 1 + 2 * (size_t)reduces)
        barrier.threads = source(decoder, &operands[1], TYPE_U32);
    if (reduces) {
        barrier.vote = source(decoder, &now->operands[now->operand_count - 1], TYPE_PRED);
        barrier.result = target(decoder, &now->operands[0], TYPE_U32);
    }
    EMIT_STEP(decoder, meeting_step, barrier)->flow = FLOW_BARRIER;
}

const Opcode collective_opcodes[] = {{"shfl", decode_shfl},
                                     {"vote", decode_vote},
                                     {"match", decode_match},
                                     {"redux", decode_redux},
                                     {"activemask", decode_activemask},
                                     {"bar barrier", decode_barrier},
                                     {0}};
