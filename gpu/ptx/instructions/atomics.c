/* atom, red and the fences. Lanes take their turns from the lowest. */
#include "gpu/ptx/instructions/families.h"
#include "gpu/ptx/instructions/ordering.h"
#include "gpu/ptx/lanes/reals.h"
#include "gpu/ptx/machine/warp.h"

typedef enum { ADD, AND, OR, XOR, EXCHANGE, SWAP, INCREMENT, DECREMENT, LEAST, GREATEST } Verb;

typedef struct {
    Address address;
    Ordering ordering;
    Verb verb;
    Type type;
    Slot result; /* NO_SLOT for red */
    Slot operand;
    Slot replacement;
} Atomic;

static uint32_t add_halves(uint64_t a, uint64_t b, bool is_bf16, unsigned shift) {
    uint32_t first = (uint16_t)(a >> shift);
    uint32_t second = (uint16_t)(b >> shift);
    return (is_bf16 ? bf16_narrow(bf16_widen(first) + bf16_widen(second))
                    : f16_narrow(f16_widen(first) + f16_widen(second)))
           << shift;
}

static uint64_t sum(Type type, uint64_t a, uint64_t b, bool is_global) {
    bool is_bf16 = type == TYPE_BF16 || type == TYPE_BF16X2;
    if (type == TYPE_F64)
        return bits_of_double(double_of(a) + double_of(b));
    if (type == TYPE_F32 && is_global)
        return f32_flush(
            canonical_bits(float_of(f32_flush((uint32_t)a)) + float_of(f32_flush((uint32_t)b))));
    if (type == TYPE_F32)
        return canonical_bits(float_of((uint32_t)a) + float_of((uint32_t)b));
    return type_is_float(type) ? add_halves(a, b, is_bf16, 0) | add_halves(a, b, is_bf16, 16)
                               : a + b;
}

static uint64_t apply(const Atomic *atomic, uint64_t old, uint64_t operand, uint64_t replacement,
                      bool is_global) {
    unsigned unused = 64 - 8 * type_bytes(atomic->type);
    operand = operand << unused >> unused;
    bool is_less = type_is_signed(atomic->type)
                       ? (int64_t)(old << unused) < (int64_t)(operand << unused)
                       : old < operand;
    switch (atomic->verb) {
    case ADD:
        return sum(atomic->type, old, operand, is_global);
    case AND:
        return old & operand;
    case OR:
        return old | operand;
    case XOR:
        return old ^ operand;
    case EXCHANGE:
        return operand;
    case SWAP:
        return old == operand ? replacement : old;
    case INCREMENT:
        return old >= operand ? 0 : old + 1;
    case DECREMENT:
        return old == 0 || old > operand ? operand : old - 1;
    default:
        return is_less == (atomic->verb == LEAST) ? old : operand;
    }
}

/* What is undefined in shared memory stays so. In global memory it has reached a result. */
static void follow_taint(Warp *warp, const WarpAccess *access, const Atomic *atomic) {
    Taint old = taint_computed(access_taint(access, 0, access->bytes));
    Taint stored =
        taint_within(taint_of(warp, atomic->verb == SWAP ? atomic->replacement : atomic->operand),
                     access->lanes);
    if (atomic->verb != EXCHANGE)
        stored = taint_union(old, taint_computed(stored));
    EACH_LANE (lane, stored.lanes) {
        Region *region = access->places[lane] ? access->regions[lane] : NULL;
        if (region && region->kind == MEMORY_SHARED)
            shadow_unwrite(region, (size_t)(access->places[lane] - region->start),
                           byte_range(0, access->bytes), stored.origin);
        else if (region)
            taint_report(warp, access->instruction, taint_within(stored, 1U << lane), "a store");
    }
    taint_set(warp, atomic->result, access->lanes, old);
}

static bool update(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    const Atomic *atomic = instruction->detail;
    const Function *function = warp->running.frame->function;
    bool is_used = atomic->result && function->is_read.items[register_index(atomic->result)];
    WarpAccess access;
    access_start(&access, warp, instruction, atomic->address.base, atomic->address.offset, lanes);
    access.space = atomic->address.space;
    access.kind = ACCESS_WRITES | ordering_kind(atomic->ordering) |
                  (is_used ? ACCESS_OBSERVES : 0) | (atomic->verb == SWAP ? ACCESS_SWAPS : 0);
    access.bytes = type_bytes(atomic->type);
    access.data = NULL;
    access_perform(warp, &access);
    if (warp->has_taints || access.taint.lanes)
        follow_taint(warp, &access, atomic);
    EACH_LANE (lane, lanes) {
        uint64_t old = 0;
        char *place = access.places[lane];
        if (place) {
            const Region *region = access.regions[lane];
            memcpy(&old, place, access.bytes);
            uint64_t value = apply(atomic, old, lane_get(warp, atomic->operand, lane),
                                   lane_get(warp, atomic->replacement, lane),
                                   region && region->kind != MEMORY_SHARED);
            memcpy(place, &value, access.bytes);
            warp->block->has_signalled |= value != old;
            if (atomic->result)
                observe(warp, &access, lane, atomic->ordering);
            publish(warp, &access, lane, atomic->ordering);
        }
        lane_set(warp, atomic->result, lane, old);
        if (is_used)
            warp_note_poll(warp, access.addresses[lane] + (old << 7));
    }
    return warp->is_checked || warp->block->run->end == GRID_FINISHED;
}

static void decode_atomic(Decoder *decoder) {
    const Statement *now = &decoder->now;
    bool returns = strcmp(now->name, "atom") == 0;
    const Operand *operands = now->operands + returns;
    int verb = take_one(decoder, "add|and|or|xor|exch|cas|inc|dec|min|max");
    Atomic atomic = {.ordering = take_ordering(decoder), (Verb)verb, now->types[0]};
    take(decoder, "noftz");
    require(decoder, verb >= 0 && (type_is_integer(atomic.type) ||
                                   (type_is_float(atomic.type) && verb == ADD)));
    atomic.ordering.is_strong = true;
    atomic.address = address_in(decoder, &operands[0], take_space(decoder));
    atomic.operand = source(decoder, &operands[1], atomic.type);
    atomic.replacement = verb == SWAP ? source(decoder, &operands[2], atomic.type) : NO_SLOT;
    atomic.result = returns ? target(decoder, &now->operands[0], atomic.type) : NO_SLOT;
    decoder->function->synchronizes |= atomic.address.space != SPACE_SHARED;
    EMIT_STEP(decoder, update, atomic);
}

static bool fence(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    EACH_LANE (lane, warp->is_checked ? lanes : 0)
        order_fence(&warp->block->order, thread_of(warp, lane),
                    *(const Scope *)instruction->detail);
    return true;
}

static void decode_fence(Decoder *decoder) {
    if (take(decoder, "proxy")) {
        take_all(decoder, "");
        return;
    }
    Scope scope = take_ordering(decoder).scope;
    EMIT_STEP(decoder, fence, scope);
}

const Opcode atomic_opcodes[] = {{"atom red", decode_atomic}, {"fence membar", decode_fence}, {0}};
