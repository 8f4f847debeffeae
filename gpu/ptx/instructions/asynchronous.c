/* cp.async and mbarrier. A copy is made at once, and races with every access to its target until it
 * has been waited for. */
#include "gpu/ptx/instructions/families.h"
#include "gpu/ptx/instructions/ordering.h"
#include "gpu/ptx/machine/warp.h"

enum { MOST_COPY_BYTES = 16 };

typedef struct {
    Address to;
    Address from;
    unsigned bytes;
    Slot source_bytes; /* the rest is zero */
} Copy;

/* Only the bytes that are asked for may be touched, so a part is read byte by byte. */
static void read_part(Warp *warp, WarpAccess *access, unsigned lane, unsigned bytes) {
    for (unsigned i = 0; i < bytes; i++)
        access_read_one(warp, access->instruction, lane, access->addresses[lane] + i,
                        access->data + (size_t)lane * access->bytes + i, 1);
}

static bool start_copy(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    const Copy *copy = instruction->detail;
    _Alignas(16) char staged[WARP_THREADS * MOST_COPY_BYTES] = {0};
    const uint32_t *source_bytes = narrow_lanes(warp, copy->source_bytes);
    uint32_t whole = 0;
    EACH_LANE (lane, lanes)
        whole |= (uint32_t)(source_bytes[lane] >= copy->bytes) << lane;
    WarpAccess access = {.space = SPACE_GLOBAL, .bytes = copy->bytes, .data = staged};
    access_start(&access, warp, instruction, copy->from.base, copy->from.offset, whole);
    access_perform(warp, &access);
    EACH_LANE (lane, lanes & ~whole)
        read_part(warp, &access, lane, source_bytes[lane]);
    Taint taint = access.taint;
    access_start(&access, warp, instruction, copy->to.base, copy->to.offset, lanes);
    access.taint = taint;
    access.space = SPACE_SHARED;
    access.kind = ACCESS_WRITES;
    access.is_async = true;
    access_perform(warp, &access);
    if (!warp->copies)
        warp->copies = g_array_new(false, false, sizeof(AsyncCopy));
    EACH_LANE (lane, warp->is_checked ? lanes : 0) {
        if (!access.places[lane])
            continue;
        Region *array = access.regions[lane];
        AsyncCopy pending = {array, (uint32_t)(access.places[lane] - array->start),
                             (uint8_t)copy->bytes, (uint8_t)lane, warp->batches[lane]};
        g_array_append_val(warp->copies, pending);
    }
    return warp->is_checked || warp->block->run->end == GRID_FINISHED;
}

static bool commit(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    (void)instruction;
    EACH_LANE (lane, lanes)
        warp->batches[lane]++;
    return true;
}

/* The batch that is still open has age 0. */
static void complete_copies(Warp *warp, uint32_t lanes, uint32_t least_age) {
    guint kept = 0;
    for (guint i = 0; warp->copies && i < warp->copies->len; i++) {
        AsyncCopy copy = g_array_index(warp->copies, AsyncCopy, i);
        if (lanes >> copy.lane & 1 && warp->batches[copy.lane] - copy.batch >= least_age)
            shadow_complete(&warp->block->order, copy.array, copy.offset, copy.bytes);
        else
            g_array_index(warp->copies, AsyncCopy, kept++) = copy;
    }
    if (warp->copies)
        g_array_set_size(warp->copies, kept);
}

static bool wait_for_copies(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    complete_copies(warp, lanes, *(const uint32_t *)instruction->detail);
    return true;
}

/* The manual leaves these bits to the machine. */
typedef struct {
    uint64_t pending : 21;
    uint64_t expected : 21;
    uint64_t phase : 22;
} MemoryBarrier;

typedef enum { INITIALIZE, ARRIVE, ARRIVE_AND_DROP, TEST, TEST_PARITY, INVALIDATE } BarrierVerb;

typedef struct {
    Address address;
    BarrierVerb verb;
    Slot operand;
    Slot result;
} BarrierUse;

/* Returns what the instruction gives. */
static uint64_t use_barrier(MemoryBarrier *barrier, BarrierVerb verb, uint64_t operand) {
    const uint32_t count_mask = (1U << 21) - 1;
    union {
        MemoryBarrier fields;
        uint64_t bits;
    } before = {*barrier}, given = {.bits = operand};
    uint32_t count = operand & count_mask;
    if (verb == TEST || verb == TEST_PARITY)
        return (verb == TEST ? given.fields.phase : operand) % 2 != barrier->phase % 2U ? UINT32_MAX
                                                                                        : 0;
    if (verb == INITIALIZE || verb == INVALIDATE) {
        *barrier = (MemoryBarrier){count & count_mask, count & count_mask};
        return 0;
    }
    barrier->expected = (barrier->expected - (verb == ARRIVE ? 0 : count)) & 0x1fffff;
    barrier->pending = (barrier->pending - count) & 0x1fffff;
    if (barrier->pending == 0)
        *barrier =
            (MemoryBarrier){barrier->expected, barrier->expected, (barrier->phase + 1U) & 0x3fffff};
    return before.bits;
}

static bool step_barrier(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    const BarrierUse *use = instruction->detail;
    const Ordering ordering = {true, true, true, SCOPE_BLOCK};
    bool tests = use->verb == TEST || use->verb == TEST_PARITY;
    WarpAccess access = {.space = use->address.space,
                         .kind = ACCESS_STRONG | ACCESS_OBSERVES | (tests ? 0 : ACCESS_WRITES),
                         .bytes = sizeof(MemoryBarrier)};
    access_start(&access, warp, instruction, use->address.base, use->address.offset, lanes);
    access_perform(warp, &access);
    if (use->verb != INITIALIZE)
        taint_report(warp, instruction, access.taint, "a barrier");
    EACH_LANE (lane, lanes) {
        MemoryBarrier *barrier = (MemoryBarrier *)access.places[lane];
        uint64_t result = barrier
                              ? use_barrier(barrier, use->verb, lane_get(warp, use->operand, lane))
                              : UINT32_MAX;
        lane_set(warp, use->result, lane, result);
        if (tests)
            warp_note_poll(warp, access.addresses[lane] + result);
        if (barrier && tests && result)
            observe(warp, &access, lane, ordering);
        if (barrier && (use->verb == ARRIVE || use->verb == ARRIVE_AND_DROP))
            publish(warp, &access, lane, ordering);
    }
    warp->block->has_signalled |= !tests;
    taint_set(warp, use->result, lanes, (Taint){0});
    return warp->is_checked || warp->block->run->end == GRID_FINISHED;
}

static void decode_mbarrier(Decoder *decoder) {
    const Statement *now = &decoder->now;
    if (take(decoder, "pending_count")) {
        Slot state = source(decoder, &now->operands[1], TYPE_U32);
        emit(decoder, "and.u32", target(decoder, &now->operands[0], TYPE_U32), state,
             constant(decoder, (1U << 21) - 1, TYPE_U32), 0);
        return;
    }
    static const BarrierVerb VERBS[] = {INITIALIZE,      INVALIDATE, ARRIVE,
                                        ARRIVE_AND_DROP, TEST,       TEST};
    int verb = take_one(decoder, "init|inval|arrive|arrive_drop|test_wait|try_wait");
    if (!require(decoder, verb >= 0))
        return;
    BarrierUse use = {.verb = take(decoder, "parity") ? TEST_PARITY : VERBS[verb]};
    take_ordering(decoder);
    take(decoder, "noComplete");
    bool gives = verb >= 2;
    const Operand *operands = now->operands + gives;
    use.address = address_in(decoder, &operands[0], take_space(decoder));
    use.operand = operands[1].kind
                      ? source(decoder, &operands[1], use.verb == TEST ? TYPE_U64 : TYPE_U32)
                      : constant(decoder, 1, TYPE_U32);
    if (gives)
        use.result = target(decoder, &now->operands[0], verb >= 4 ? TYPE_PRED : TYPE_U64);
    EMIT_STEP(decoder, step_barrier, use);
}

static void decode_copy(Decoder *decoder) {
    const Statement *now = &decoder->now;
    take_ordering(decoder);
    require(decoder, take(decoder, "global") && take_space(decoder) == SPACE_SHARED);
    Copy copy = {address_in(decoder, &now->operands[0], SPACE_SHARED),
                 address_in(decoder, &now->operands[1], SPACE_GLOBAL),
                 (unsigned)now->operands[2].number.bits};
    require(decoder, copy.bytes == 4 || copy.bytes == 8 || copy.bytes == MOST_COPY_BYTES);
    const Operand *fourth = &now->operands[3];
    copy.source_bytes = constant(decoder, copy.bytes, TYPE_U32);
    if (fourth->type == TYPE_PRED)
        copy.source_bytes = emit_value(decoder, "selp.u32", constant(decoder, 0, TYPE_U32),
                                       copy.source_bytes, source(decoder, fourth, TYPE_PRED));
    else if (fourth->kind && !type_is_wide(fourth->type))
        copy.source_bytes = source(decoder, fourth, TYPE_U32);
    EMIT_STEP(decoder, start_copy, copy);
}

static void decode_cp(Decoder *decoder) {
    const Statement *now = &decoder->now;
    uint32_t least_age = 0;
    require(decoder, take(decoder, "async"));
    if (take(decoder, "commit_group")) {
        emit_step(decoder, commit, NULL, 0);
    } else if (take(decoder, "wait_all")) {
        EMIT_STEP(decoder, wait_for_copies, least_age);
    } else if (take(decoder, "wait_group")) {
        least_age = (uint32_t)now->operands[0].number.bits + 1;
        EMIT_STEP(decoder, wait_for_copies, least_age);
    } else if (take(decoder, "mbarrier") && take(decoder, "arrive")) {
        /* Without noinc, it adds one to the count and takes it away again. */
        BarrierUse use = {address_in(decoder, &now->operands[0], take_space(decoder)), ARRIVE,
                          constant(decoder, take(decoder, "noinc"), TYPE_U32)};
        EMIT_STEP(decoder, wait_for_copies, least_age);
        EMIT_STEP(decoder, step_barrier, use);
    } else {
        decode_copy(decoder);
    }
}

const Opcode asynchronous_opcodes[] = {{"cp", decode_cp}, {"mbarrier", decode_mbarrier}, {0}};
