/* cvt. What lanes/conversion.c lacks goes through a long double, which holds any source exactly. */
#include "gpu/ptx/instructions/arithmetic.h"
#include "gpu/ptx/lanes/reals.h"
#include "gpu/ptx/machine/taint.h"

typedef enum { TO_NEAREST, TO_ZERO, DOWNWARD, UPWARD, TIES_AWAY } Rounding;

typedef struct {
    Type to;
    Type from;
    Rounding rounding;
    bool to_whole;
    bool flushes;
    bool saturates;
    bool stays_finite;
    bool rectifies;
} Conversion;

typedef struct {
    int digits;
    int least_exponent; /* of a normal value, as frexp counts */
    double most;
} Format;

static const Format FORMATS[TYPES] = {[TYPE_E4M3] = {4, -5, 448},
                                      [TYPE_E5M2] = {3, -13, 57344},
                                      [TYPE_F16] = {11, -13, 65504},
                                      [TYPE_BF16] = {8, -125, 0x1.fep127},
                                      [TYPE_TF32] = {11, -125, 0x1.ffcp127},
                                      [TYPE_F32] = {24, -125, 0x1.fffffep127},
                                      [TYPE_F64] = {53, -1021, 0x1.fffffffffffffp1023}};

/* Scaled by this, an e4m3 number has the same fields in a float16. */
static const float E4M3_SCALE = 0x1p-8F;

static long double value_of(const Conversion *conversion, uint64_t bits) {
    uint32_t word = (uint32_t)bits;
    unsigned unused = 64 - 8 * type_bytes(conversion->from);
    switch (conversion->from) {
    case TYPE_E4M3:
        return (word & 0x7f) == 0x7f
                   ? NAN
                   : f16_widen((word & 0x80) << 8 | (word & 0x7f) << 7) / E4M3_SCALE;
    case TYPE_E5M2:
        return f16_widen(word << 8);
    case TYPE_F16:
        return f16_widen(word);
    case TYPE_BF16:
        return bf16_widen(word);
    case TYPE_F32:
        return float_of(conversion->flushes ? f32_flush(word) : word);
    case TYPE_F64:
        return double_of(bits);
    default:
        if (type_is_signed(conversion->from))
            return (long double)((int64_t)(bits << unused) >> unused);
        return (long double)(bits << unused >> unused);
    }
}

static long double whole(long double value, Rounding rounding) {
    static long double (*const ROUND[])(long double) = {rintl, truncl, floorl, ceill, roundl};
    return ROUND[rounding](value);
}

static long double round_to(const Format *format, long double value, Rounding rounding) {
    if (!isfinite(value))
        return value;
    int exponent;
    frexpl(value, &exponent);
    int unit = MAX(exponent, format->least_exponent) - format->digits;
    long double rounded = ldexpl(whole(ldexpl(value, -unit), rounding), unit);
    bool stops = rounding == TO_ZERO || rounding == (value > 0 ? DOWNWARD : UPWARD);
    return fabsl(rounded) > format->most ? copysignl(stops ? format->most : INFINITY, value)
                                         : rounded;
}

static uint64_t float_bits(const Conversion *conversion, long double value) {
    const Format *format = &FORMATS[conversion->to];
    value = round_to(format, value, conversion->rounding);
    if (conversion->stays_finite && isinf(value))
        value = copysignl(format->most, value);
    if (conversion->rectifies && value <= 0)
        value = 0;
    if (conversion->saturates)
        value = SATURATED(value);
    switch (conversion->to) {
    case TYPE_E4M3: {
        uint32_t half = f16_narrow((float)value * E4M3_SCALE);
        return (half >> 8 & 0x80) | (half >> 7 & 0x7f);
    }
    case TYPE_E5M2:
        return f16_narrow((float)value) >> 8;
    case TYPE_F16:
        return f16_narrow((float)value);
    case TYPE_BF16:
        return bf16_narrow((float)value);
    case TYPE_F64:
        return bits_of_double((double)value);
    default:
        return conversion->flushes ? f32_flush(canonical_bits((float)value))
                                   : canonical_bits((float)value);
    }
}

static uint64_t integer_bits(const Conversion *conversion, long double value) {
    int bits = 8 * (int)type_bytes(conversion->to);
    bool is_signed = type_is_signed(conversion->to);
    long double least = is_signed ? -ldexpl(1, bits - 1) : 0;
    if (isnan(value) && conversion->from != TYPE_F64 && bits < 64)
        return 0;
    if (isnan(value))
        return is_signed ? (uint64_t)(int64_t)least : (uint64_t)1 << (bits - 1);
    value = CLAMP(value, least, least + (ldexpl(1, bits) - 1));
    return is_signed ? (uint64_t)(int64_t)value : (uint64_t)value;
}

static bool convert(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    const Conversion *conversion = instruction->detail;
    const Slot *slots = instruction->slots;
    EACH_LANE (lane, lanes) {
        long double value = value_of(conversion, lane_get(warp, slots[1], lane));
        if (conversion->to_whole)
            value = whole(value, conversion->rounding);
        lane_set(warp, slots[0], lane,
                 (type_is_integer(conversion->to) ? integer_bits : float_bits)(conversion, value));
    }
    taint_set(warp, slots[0], lanes, taint_computed(taint_of(warp, slots[1])));
    return true;
}

static Conversion read_conversion(Decoder *decoder) {
    const Statement *now = &decoder->now;
    Conversion conversion = {element_type(now->types[0]), element_type(now->types[1])};
    int to_whole = take_one(decoder, "rni|rzi|rmi|rpi");
    int rounding = to_whole >= 0 ? to_whole : take_one(decoder, "rn|rz|rm|rp|rna");
    conversion.rounding = (Rounding)MAX(rounding, 0);
    conversion.to_whole = to_whole >= 0;
    conversion.flushes = take(decoder, "ftz");
    conversion.saturates = take(decoder, "sat");
    conversion.stays_finite = take(decoder, "satfinite");
    conversion.rectifies = take(decoder, "relu");
    Type from = conversion.from;
    require(decoder, (type_is_integer(conversion.to) || FORMATS[conversion.to].digits) &&
                         (type_is_integer(from) || (FORMATS[from].digits && from != TYPE_TF32)));
    return conversion;
}

static void emit_conversion(Decoder *decoder, const char *spelling, const Conversion *conversion,
                            Slot result, Slot from) {
    if (operation_named(spelling)) {
        emit(decoder, spelling, result, from, 0, 0);
        return;
    }
    Instruction *instruction = EMIT_STEP(decoder, convert, *conversion);
    instruction->slots[0] = result;
    instruction->slots[1] = from;
}

static void decode_pack(Decoder *decoder) {
    const Statement *now = &decoder->now;
    int small = take_one(decoder, "u2|s2|u4|s4");
    unsigned bits = small >= 0 ? 2U << small / 2 : 8 * type_bytes(now->types[0]);
    if (!require(decoder, take(decoder, "sat") && bits > 0 && bits <= 16))
        return;
    bool is_signed = small >= 0 ? small % 2 : type_is_signed(now->types[0]);
    uint32_t least = is_signed ? -(1U << (bits - 1)) : 0;
    Slot width = constant(decoder, bits, TYPE_U32);
    Slot ones = constant(decoder, (1U << bits) - 1, TYPE_U32);
    Slot packed = bits < 16 ? source(decoder, &now->operands[3], TYPE_U32) : ones;
    for (size_t i = 1; i <= 2; i++) {
        Slot part = source(decoder, &now->operands[i], TYPE_S32);
        part = emit_value(decoder, "max.s32", part, constant(decoder, least, TYPE_S32), 0);
        part = emit_value(decoder, "min.s32", part,
                          constant(decoder, least + (1U << bits) - 1, TYPE_S32), 0);
        packed = emit_value(decoder, "or.u32", emit_value(decoder, "shl.u32", packed, width, 0),
                            emit_value(decoder, "and.u32", part, ones, 0), 0);
    }
    emit(decoder, "mov.u32", target(decoder, &now->operands[0], TYPE_U32), packed, 0, 0);
}

static void decode_cvt(Decoder *decoder) {
    Statement *now = &decoder->now;
    if (take(decoder, "pack")) {
        decode_pack(decoder);
        return;
    }
    size_t modifier_count = now->modifier_count;
    Phrase spelling =
        phrase("%s.%s.%s", take_rest(decoder).text, type_name(element_type(now->types[0])),
               type_name(element_type(now->types[1])));
    now->modifier_count = modifier_count;
    Conversion conversion = read_conversion(decoder);
    Slot first = source(decoder, &now->operands[1], conversion.from);
    if (conversion.to == now->types[0]) {
        emit_conversion(decoder, spelling.text, &conversion,
                        target(decoder, &now->operands[0], conversion.to), first);
        return;
    }
    bool from_pair = conversion.from != now->types[1];
    const char *upper = type_bytes(conversion.from) == 1 ? "upper.u8" : "upper.u16";
    Slot halves[] = {temporary(decoder, TYPE_U16), temporary(decoder, TYPE_U16)};
    emit_conversion(decoder, spelling.text, &conversion, halves[1],
                    from_pair ? emit_value(decoder, upper, first, 0, 0) : first);
    emit_conversion(decoder, spelling.text, &conversion, halves[0],
                    from_pair ? first : source(decoder, &now->operands[2], conversion.from));
    emit(decoder, type_bytes(conversion.to) == 1 ? "join.u8" : "join.u16",
         target(decoder, &now->operands[0], TYPE_U32), halves[0], halves[1], 0);
}

const Opcode conversion_opcodes[] = {{"cvt", decode_cvt}, {0}};
