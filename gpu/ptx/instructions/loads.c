/* ld and st. */
#include "gpu/ptx/instructions/families.h"
#include "gpu/ptx/instructions/ordering.h"
#include "gpu/ptx/machine/warp.h"

typedef struct {
    Address address;
    Ordering ordering;
    unsigned count;
    unsigned element_bytes;
    bool is_signed;
    const Slot *values;
} Move;

static uint64_t element_at(const Move *move, const char *place) {
    switch (move->element_bytes) {
    case 1:
        return move->is_signed ? (uint64_t)(int64_t) * (const int8_t *)place
                               : *(const uint8_t *)place;
    case 2:
        return move->is_signed ? (uint64_t)(int64_t) * (const int16_t *)place
                               : *(const uint16_t *)place;
    case 4:
        return *(const uint32_t *)place;
    default:
        return *(const uint64_t *)place;
    }
}

static void put_element(const Move *move, char *place, uint64_t value) {
    switch (move->element_bytes) {
    case 1:
        *(uint8_t *)place = (uint8_t)value;
        break;
    case 2:
        *(uint16_t *)place = (uint16_t)value;
        break;
    case 4:
        *(uint32_t *)place = (uint32_t)value;
        break;
    default:
        *(uint64_t *)place = value;
    }
}

/* Then the register's lanes lie just as the access wants them. */
static bool is_one_register(const Move *move) {
    return move->count == 1 && move->element_bytes >= 4;
}

static void start(WarpAccess *access, const Warp *warp, const Instruction *instruction,
                  uint32_t lanes, char *staged) {
    const Move *move = instruction->detail;
    access_start(access, warp, instruction, move->address.base, move->address.offset, lanes);
    access->space = move->address.space;
    access->kind = ordering_kind(move->ordering);
    access->bytes = move->count * move->element_bytes;
    access->data = is_one_register(move) ? slot_at(warp, move->values[0]) : staged;
}

static bool load(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    const Move *move = instruction->detail;
    _Alignas(16) char staged[WARP_THREADS * MOST_ACCESS_BYTES];
    WarpAccess access;
    start(&access, warp, instruction, lanes, staged);
    access.kind |= move->ordering.is_strong ? ACCESS_OBSERVES : 0;
    access_perform(warp, &access);
    for (unsigned i = 0, offset = 0; i < move->count; i++, offset += move->element_bytes) {
        EACH_LANE (lane, access.data == staged ? lanes : 0)
            lane_set(warp, move->values[i], lane,
                     element_at(move, staged + (size_t)lane * access.bytes + offset));
        if (warp->has_taints || access.taint.lanes)
            taint_set(warp, move->values[i], lanes,
                      access_taint(&access, offset, move->element_bytes));
    }
    EACH_LANE (lane, move->ordering.is_strong ? lanes : 0) {
        warp_note_poll(warp, access.addresses[lane] + (lane_get(warp, move->values[0], lane) << 7));
        if (access.places[lane])
            observe(warp, &access, lane, move->ordering);
    }
    return warp->is_checked || warp->block->run->end == GRID_FINISHED;
}

static void note_store(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    warp->last_store = place_in_kernel(warp->running.frame, instruction);
    warp->last_store_lanes = lanes;
}

static bool store(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    const Move *move = instruction->detail;
    _Alignas(16) char staged[WARP_THREADS * MOST_ACCESS_BYTES];
    WarpAccess access;
    start(&access, warp, instruction, lanes, staged);
    access.kind |= ACCESS_WRITES;
    for (unsigned i = 0, offset = 0; i < move->count; i++, offset += move->element_bytes) {
        EACH_LANE (lane, access.data == staged ? lanes : 0)
            put_element(move, staged + (size_t)lane * access.bytes + offset,
                        lane_get(warp, move->values[i], lane));
        if (warp->has_taints)
            access_add_taint(&access, taint_within(taint_of(warp, move->values[i]), lanes), offset,
                             move->element_bytes);
    }
    access_perform(warp, &access);
    EACH_LANE (lane, move->ordering.is_strong ? lanes : 0)
        if (access.places[lane])
            publish(warp, &access, lane, move->ordering);
    warp->block->has_signalled |= move->ordering.is_strong;
    if (access.space != SPACE_PRIVATE &&
        space_of(access.addresses[first_lane(lanes)]) != SPACE_PRIVATE)
        note_store(warp, instruction, lanes);
    return warp->is_checked || warp->block->run->end == GRID_FINISHED;
}

static bool try_usual(Warp *warp, const Instruction *instruction, uint32_t lanes, unsigned kind) {
    const Move *move = instruction->detail;
    return lanes == UINT32_MAX && !warp->has_taints &&
           access_usual(warp, instruction, wide_lanes(warp, move->address.base),
                        move->address.offset, kind, move->element_bytes,
                        slot_at(warp, move->values[0]));
}

static bool load_plain_word(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    return try_usual(warp, instruction, lanes, 0) || load(warp, instruction, lanes);
}

static bool store_plain_word(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    if (!try_usual(warp, instruction, lanes, ACCESS_WRITES))
        return store(warp, instruction, lanes);
    note_store(warp, instruction, lanes);
    return true;
}

static bool is_plain_word(const Move *move) {
    return is_one_register(move) && !move->ordering.is_strong &&
           move->address.space <= SPACE_GLOBAL && move->address.base & SLOT_IS_WIDE;
}

/* Its offset was checked when it was decoded. */
static bool load_kernel_parameter(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    const Move *move = instruction->detail;
    const char *place = (const char *)warp->block->run->request->parameters + move->address.offset;
    for (unsigned i = 0; i < move->count; i++, place += move->element_bytes) {
        uint64_t value = element_at(move, place);
        Slot slot = move->values[i];
        if (lanes != warp->live)
            EACH_LANE (lane, lanes)
                lane_set(warp, slot, lane, value);
        else if (slot & SLOT_IS_WIDE)
            for (uint64_t *lane = wide_lanes(warp, slot), *end = lane + WARP_THREADS; lane < end;)
                *lane++ = value;
        else
            for (uint32_t *lane = narrow_lanes(warp, slot), *end = lane + WARP_THREADS; lane < end;)
                *lane++ = (uint32_t)value;
        taint_set(warp, slot, lanes, (Taint){0});
    }
    return true;
}

static Move read_move(Decoder *decoder, const Operand *address, Type *type) {
    *type = decoder->now.types[0];
    Move move = {.ordering = take_ordering(decoder),
                 .count = 1U << (take_one(decoder, "v2|v4|v8") + 1),
                 .is_signed = type_is_signed(*type)};
    if (*type == TYPE_B128) {
        *type = TYPE_U64;
        move.count *= 2;
    }
    move.element_bytes = type_bytes(*type);
    move.address = address_in(decoder, address, take_space(decoder));
    require(decoder, *type > TYPE_PRED && move.count * move.element_bytes <= MOST_ACCESS_BYTES);
    decoder->function->synchronizes |= move.ordering.is_strong && move.address.space < SPACE_SHARED;
    return move;
}

static bool is_within_parameters(const Function *kernel, uint64_t offset, unsigned bytes) {
    const Parameters *all = &kernel->parameters;
    uint64_t end = all->items[all->count - 1].offset + all->items[all->count - 1].bytes;
    return bytes > 0 && offset % bytes == 0 && offset < end && offset + bytes <= end;
}

static void decode_ld(Decoder *decoder) {
    const Operand *address = &decoder->now.operands[1];
    Type type;
    Move move = read_move(decoder, address, &type);
    move.values = targets(decoder, &decoder->now.operands[0], move.count, type);
    bool is_parameter =
        address->kind == OPERAND_KERNEL_PARAMETER &&
        is_within_parameters(decoder->function, address->offset, move.count * move.element_bytes);
    if (is_parameter)
        move.address.offset = address->offset;
    Step general = is_plain_word(&move) ? load_plain_word : load;
    EMIT_STEP(decoder, is_parameter ? load_kernel_parameter : general, move);
}

static void decode_st(Decoder *decoder) {
    Type type;
    Move move = read_move(decoder, &decoder->now.operands[0], &type);
    move.values = sources(decoder, &decoder->now.operands[1], move.count, type);
    EMIT_STEP(decoder, is_plain_word(&move) ? store_plain_word : store, move);
}

const Opcode load_opcodes[] = {{"ld ldu", decode_ld}, {"st", decode_st}, {0}};
