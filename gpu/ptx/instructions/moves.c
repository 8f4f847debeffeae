/* mov with its packing and unpacking, and the instructions on addresses. */
#include "gpu/ptx/instructions/arithmetic.h"

static const char *unsigned_name(unsigned bytes) {
    return bytes == 1 ? "u8" : bytes == 2 ? "u16" : bytes == 4 ? "u32" : "u64";
}

static Type lane_type(unsigned bytes) {
    return bytes > 4 ? TYPE_U64 : TYPE_U32;
}

static Slot join(Decoder *decoder, const Slot *parts, size_t count, unsigned bytes) {
    if (count == 1)
        return parts[0];
    Slot lower = join(decoder, parts, count / 2, bytes / 2);
    Slot upper = join(decoder, parts + count / 2, count / 2, bytes / 2);
    return emit_value(decoder, phrase("join.%s", unsigned_name(bytes / 2)).text, lower, upper, 0);
}

static void part(Decoder *decoder, Slot whole, const Slot *parts, size_t count, unsigned bytes) {
    if (count == 1) {
        emit(decoder, bytes > 4 ? "mov.u64" : "mov.u32", parts[0], whole, 0, 0);
        return;
    }
    const char *half = unsigned_name(bytes / 2);
    Slot upper = emit_value(decoder, phrase("upper.%s", half).text, whole, 0, 0);
    Slot lower =
        emit_value(decoder, phrase("cvt.%s.%s", half, unsigned_name(bytes)).text, whole, 0, 0);
    part(decoder, lower, parts, count / 2, bytes / 2);
    part(decoder, upper, parts + count / 2, count / 2, bytes / 2);
}

/* A register of 128 bits is two words, and any other is one. */
static void decode_mov(Decoder *decoder) {
    const Statement *now = &decoder->now;
    const Operand *to = &now->operands[0];
    const Operand *from = &now->operands[1];
    Type type = now->types[0];
    size_t words = type == TYPE_B128 ? 2 : 1;
    size_t count = MAX(to->kind == OPERAND_LIST ? to->count : words,
                       from->kind == OPERAND_LIST ? from->count : words);
    unsigned bytes = type_bytes(type) / (unsigned)words;
    if (count <= 1 && type != TYPE_F16 && type != TYPE_BF16 && element_type(type) == type) {
        decode_operation(decoder);
        return;
    }
    size_t each = count / words;
    if (!require(decoder, (each == 1 || each == 2 || each == 4) && each <= bytes))
        return;
    Type part_type = lane_type(bytes / (unsigned)each);
    bool packs = from->kind == OPERAND_LIST;
    const Slot *sources_of =
        sources(decoder, from, packs ? count : words, packs ? part_type : lane_type(bytes));
    const Slot *results =
        targets(decoder, to, packs ? words : count, packs ? lane_type(bytes) : part_type);
    for (size_t word = 0; word < words; word++) {
        if (packs)
            part(decoder, join(decoder, sources_of + word * each, each, bytes), results + word, 1,
                 bytes);
        else
            part(decoder, sources_of[word], results + word * each, each, bytes);
    }
}

static void decode_cvta(Decoder *decoder) {
    const Statement *now = &decoder->now;
    bool leaves_generic = take(decoder, "to");
    uint64_t base = space_base(take_space(decoder));
    Slot address = source(decoder, &now->operands[1], TYPE_U64);
    require(decoder, now->types[0] == TYPE_U64);
    emit(decoder, "add.u64", target(decoder, &now->operands[0], TYPE_U64), address,
         constant(decoder, leaves_generic ? -base : base, TYPE_U64), 0);
}

static void decode_isspacep(Decoder *decoder) {
    const Statement *now = &decoder->now;
    Space space = take_space(decoder);
    Slot upper =
        emit_value(decoder, "upper.u32", source(decoder, &now->operands[1], TYPE_U64), 0, 0);
    Slot matches[] = {NO_SLOT, NO_SLOT};
    for (Space each = SPACE_SHARED; each <= SPACE_PRIVATE; each++)
        matches[each - SPACE_SHARED] = emit_value(
            decoder, "setp.eq.u32", upper, constant(decoder, space_base(each) >> 32, TYPE_U32), 0);
    Slot result = target(decoder, &now->operands[0], TYPE_PRED);
    if (space >= SPACE_SHARED)
        emit(decoder, "mov.pred", result, matches[space - SPACE_SHARED], 0, 0);
    else
        emit(decoder, "not.pred", result, emit_value(decoder, "or.pred", matches[0], matches[1], 0),
             0, 0);
}

/* Caches are not simulated. */
static void decode_hint(Decoder *decoder) {
    take_all(decoder, "");
}

static void decode_createpolicy(Decoder *decoder) {
    take_all(decoder, "");
    emit(decoder, "mov.u64", target(decoder, &decoder->now.operands[0], TYPE_U64),
         constant(decoder, 0, TYPE_U64), 0, 0);
}

const Opcode move_opcodes[] = {
    {"mov", decode_mov},
    {"cvta", decode_cvta},
    {"isspacep", decode_isspacep},
    {"prefetch prefetchu applypriority discard pmevent griddepcontrol", decode_hint},
    {"createpolicy", decode_createpolicy},
    {0}};
