#include "gpu/ptx/instructions/arithmetic.h"

#include <fenv.h>

#include "gpu/ptx/machine/warp.h"

static bool compute_rounded(Warp *warp, const Instruction *instruction, uint32_t lanes, int mode) {
    fesetround(mode);
    warp_compute(warp, instruction, operation_function(instruction->operation), lanes);
    fesetround(FE_TONEAREST);
    return true;
}

static bool compute_toward_zero(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    return compute_rounded(warp, instruction, lanes, FE_TOWARDZERO);
}

static bool compute_downward(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    return compute_rounded(warp, instruction, lanes, FE_DOWNWARD);
}

static bool compute_upward(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    return compute_rounded(warp, instruction, lanes, FE_UPWARD);
}

typedef struct {
    const Operation *main;
    Step rounding;   /* NULL for the nearest */
    Phrase clamping; /* an operation on the result; or empty */
} Plan;

static void emit_plan(Decoder *decoder, const Plan *plan, Slot result, const Slot *from) {
    Slot unclamped = *plan->clamping.text ? temporary(decoder, plan->main->types[0]) : result;
    Instruction *main = emit(decoder, plan->main->spelling, unclamped, from[0], from[1], from[2]);
    main->slots[MOST_SOURCES] = from[MOST_SOURCES - 1];
    if (plan->rounding) {
        main->compute = NULL;
        main->step = plan->rounding;
    }
    if (*plan->clamping.text)
        emit(decoder, plan->clamping.text, result, unclamped, 0, 0);
}

static void emit_for_pair(Decoder *decoder, const Plan *plan, Slot result, const Slot *from) {
    Slot uppers[MOST_SOURCES] = {0};
    for (size_t i = 0; i < MOST_SOURCES && from[i]; i++)
        uppers[i] = emit_value(decoder, "upper.u16", from[i], 0, 0);
    Slot halves[] = {temporary(decoder, TYPE_U16), temporary(decoder, TYPE_U16)};
    emit_plan(decoder, plan, halves[0], from);
    emit_plan(decoder, plan, halves[1], uppers);
    emit(decoder, "join.u16", result, halves[0], halves[1], 0);
}

static Plan plan_statement(Decoder *decoder) {
    static const Step ROUNDINGS[] = {NULL, NULL, compute_toward_zero, compute_downward,
                                     compute_upward};
    const Statement *now = &decoder->now;
    Type type = element_type(now->types[0]);
    Plan plan = {0};
    if (type_is_float(type)) {
        plan.rounding = ROUNDINGS[take_one(decoder, "rn|rz|rm|rp") + 1];
        require(decoder, !plan.rounding || type_bytes(type) >= 4);
        int clamping = take_one(decoder, "sat|relu");
        if (clamping >= 0)
            plan.clamping = phrase("%s.%s", clamping ? "relu" : "saturate", type_name(type));
    }
    Phrase spelling = take_rest(decoder);
    for (size_t i = 0; i < now->type_count; i++)
        spelling = phrase("%s.%s", spelling.text, type_name(element_type(now->types[i])));
    plan.main = operation_named(spelling.text);
    return plan;
}

void decode_operation(Decoder *decoder) {
    const Statement *now = &decoder->now;
    Plan plan = plan_statement(decoder);
    if (!require(decoder, plan.main))
        return;
    Slot from[MOST_SOURCES] = {0};
    size_t count = 0;
    for (; count < MOST_SOURCES && plan.main->types[count + 1]; count++)
        from[count] = source(decoder, &now->operands[count + 1], plan.main->types[count + 1]);
    require(decoder, now->operand_count == count + 1);
    bool is_pair = element_type(now->types[0]) != now->types[0];
    (is_pair ? emit_for_pair : emit_plan)(
        decoder, &plan, target(decoder, &now->operands[0], plan.main->types[0]), from);
}

/* add, sub and mad may set the carry, and addc, subc and madc read it. */
static void decode_with_carry(Decoder *decoder) {
    const Statement *now = &decoder->now;
    bool reads = strlen(now->name) > 3;
    bool sets = take(decoder, "cc");
    if (!reads && !sets) {
        decode_operation(decoder);
        return;
    }
    Type type = now->types[0];
    const char *width = type_is_wide(type) ? "u64" : "u32";
    Slot first = source(decoder, &now->operands[1], type);
    Slot second = source(decoder, &now->operands[2], type);
    if (now->name[0] == 'm') {
        const char *half = take_one(decoder, "lo|hi") == 1 ? "hi" : "lo";
        first =
            emit_value(decoder, phrase("mul.%s.%s", half, type_name(type)).text, first, second, 0);
        second = source(decoder, &now->operands[3], type);
    }
    if (!decoder->carry)
        decoder->carry = new_register(decoder, TYPE_PRED);
    const char *verb = now->name[0] == 's' ? "sub" : "add";
    Slot carry = reads ? decoder->carry : constant(decoder, 0, TYPE_PRED);
    Slot sum =
        emit_value(decoder, phrase("with_carry.%s.%s", verb, width).text, first, second, carry);
    if (sets)
        emit(decoder, phrase("carry_of.%s.%s", verb, width).text, decoder->carry, first, second,
             carry);
    emit(decoder, phrase("mov.%s", width).text, target(decoder, &now->operands[0], type), sum, 0,
         0);
}

/* It may also give a predicate, from its result and another predicate. */
static void decode_lop3(Decoder *decoder) {
    Statement *now = &decoder->now;
    int verb = take_one(decoder, "and|or");
    const Operand *results = now->operands[0].items;
    if (verb < 0 || !require(decoder, now->operands[0].kind == OPERAND_PAIR)) {
        decode_operation(decoder);
        return;
    }
    Slot from[MOST_SOURCES];
    for (size_t i = 0; i < MOST_SOURCES; i++)
        from[i] = source(decoder, &now->operands[i + 1], TYPE_U32);
    Slot result = target(decoder, &results[0], TYPE_U32);
    emit_plan(decoder, &(Plan){operation_named("lop3.u32")}, result, from);
    Slot is_set = emit_value(decoder, "setp.ne.u32", result, constant(decoder, 0, TYPE_U32), 0);
    Slot other = source(decoder, &now->operands[MOST_SOURCES + 1], TYPE_PRED);
    emit(decoder, verb ? "or.pred" : "and.pred", target(decoder, &results[1], TYPE_PRED), is_set,
         other, 0);
}

/* The video instructions on two or four parts, without operands that select parts. */
typedef struct {
    char verb[8];
    unsigned bits;
    bool is_signed[3];
    bool saturates;
    bool accumulates;
} Video;

static int64_t video_part(const Video *video, uint32_t word, unsigned shift, int operand) {
    uint32_t top = word >> shift << (32 - video->bits);
    return video->is_signed[operand] ? (int32_t)top >> (32 - video->bits)
                                     : (int64_t)(top >> (32 - video->bits));
}

static int64_t video_result(const Video *video, int64_t a, int64_t b) {
    int64_t least = video->is_signed[0] ? -((int64_t)1 << (video->bits - 1)) : 0;
    const char *verb = video->verb;
    int64_t result = strcmp(verb, "add") == 0       ? a + b
                     : strcmp(verb, "sub") == 0     ? a - b
                     : strcmp(verb, "absdiff") == 0 ? MAX(a, b) - MIN(a, b)
                     : strcmp(verb, "avrg") == 0    ? (a + b + (a + b >= 0)) >> 1
                     : strcmp(verb, "min") == 0     ? MIN(a, b)
                                                    : MAX(a, b);
    return video->saturates ? CLAMP(result, least, least + ((int64_t)1 << video->bits) - 1)
                            : result;
}

static bool compute_video(Warp *warp, const Instruction *instruction, uint32_t lanes) {
    const Video *video = instruction->detail;
    const Slot *slots = instruction->slots;
    Taint taint = taint_union(taint_of(warp, slots[1]), taint_of(warp, slots[2]));
    EACH_LANE (lane, lanes) {
        uint32_t word = video->accumulates ? narrow_lanes(warp, slots[3])[lane] : 0;
        for (unsigned shift = 0; shift < 32; shift += video->bits) {
            uint32_t part = (uint32_t)video_result(
                video, video_part(video, narrow_lanes(warp, slots[1])[lane], shift, 1),
                video_part(video, narrow_lanes(warp, slots[2])[lane], shift, 2));
            word += video->accumulates ? part : part % (1U << video->bits) << shift;
        }
        narrow_lanes(warp, slots[0])[lane] = word;
    }
    taint_set(warp, slots[0], lanes, taint_computed(taint));
    return true;
}

static void decode_video(Decoder *decoder) {
    const Statement *now = &decoder->now;
    size_t length = strlen(now->name);
    Video video = {.bits = now->name[length - 1] == '2' ? 16 : 8,
                   .saturates = take(decoder, "sat"),
                   .accumulates = take(decoder, "add")};
    memcpy(video.verb, now->name + 1, length - 2);
    Slot slots[4] = {target(decoder, &now->operands[0], TYPE_U32)};
    for (size_t i = 0; i < 3; i++) {
        video.is_signed[i] = type_is_signed(now->types[i]);
        slots[i + 1] = source(decoder, &now->operands[i + 1], TYPE_U32);
    }
    memcpy(EMIT_STEP(decoder, compute_video, video)->slots, slots, sizeof slots);
}

/* Of the scalar video instructions, only the shifts with a sum that CUB has. */
static void decode_video_shift(Decoder *decoder) {
    const Statement *now = &decoder->now;
    require(decoder, take(decoder, "clamp") && take(decoder, "add") && now->types[1] == TYPE_U32);
    Slot shifted = emit_value(decoder, phrase("%s.u32", now->name + 1).text,
                              source(decoder, &now->operands[1], TYPE_U32),
                              source(decoder, &now->operands[2], TYPE_U32), 0);
    Slot addend = source(decoder, &now->operands[3], TYPE_U32);
    emit(decoder, "add.u32", target(decoder, &now->operands[0], TYPE_U32), shifted, addend, 0);
}

const Opcode arithmetic_opcodes[] = {
    {"add addc sub subc mad madc", decode_with_carry},
    {"lop3", decode_lop3},
    {"vshl vshr", decode_video_shift},
    {"vadd2 vsub2 vabsdiff2 vavrg2 vmin2 vmax2 vadd4 vsub4 vabsdiff4 vavrg4 vmin4 vmax4",
     decode_video},
    {0}};
