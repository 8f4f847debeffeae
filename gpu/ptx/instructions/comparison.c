/* setp, set and slct, as a comparison and then logic or a choice. */
#include "gpu/ptx/instructions/arithmetic.h"

typedef struct {
    Phrase comparison;
    const char *logic; /* with a third operand; or NULL */
    Slot third;
    Slot sides[2][2]; /* for the lower half of a pair, and the upper */
    bool is_pair;
} Comparison;

static Comparison start_comparison(Decoder *decoder, Type type) {
    static const char *const LOGIC[] = {NULL, "and.pred", "or.pred", "xor.pred"};
    const Statement *now = &decoder->now;
    Comparison made = {.logic = LOGIC[take_one(decoder, "and|or|xor") + 1],
                       .is_pair = element_type(type) != type};
    made.comparison =
        phrase("setp%s.%s", strchrnul(take_rest(decoder).text, '.'), type_name(element_type(type)));
    made.third = made.logic ? source(decoder, &now->operands[3], TYPE_PRED) : NO_SLOT;
    for (size_t side = 0; side < 2; side++) {
        made.sides[0][side] = source(decoder, &now->operands[side + 1], type);
        if (made.is_pair)
            made.sides[1][side] = emit_value(decoder, "upper.u16", made.sides[0][side], 0, 0);
    }
    return made;
}

static Slot compare(Decoder *decoder, const Comparison *made, size_t half) {
    return emit_value(decoder, made->comparison.text, made->sides[half][0], made->sides[half][1],
                      0);
}

static Slot combine(Decoder *decoder, const Comparison *made, Slot holds) {
    return made->logic ? emit_value(decoder, made->logic, holds, made->third, 0) : holds;
}

static void decode_setp(Decoder *decoder) {
    const Operand *results = &decoder->now.operands[0];
    Comparison made = start_comparison(decoder, decoder->now.types[0]);
    bool has_two = results->kind == OPERAND_PAIR;
    if (!has_two && !made.logic) {
        emit(decoder, made.comparison.text, target(decoder, results, TYPE_PRED), made.sides[0][0],
             made.sides[0][1], 0);
        return;
    }
    Slot holds[2] = {compare(decoder, &made, 0)};
    if (has_two)
        holds[1] = combine(decoder, &made,
                           made.is_pair ? compare(decoder, &made, 1)
                                        : emit_value(decoder, "not.pred", holds[0], 0, 0));
    holds[0] = combine(decoder, &made, holds[0]);
    for (size_t i = 0; i <= has_two; i++)
        emit(decoder, "mov.pred",
             target(decoder, has_two ? &results->items[i] : results, TYPE_PRED), holds[i], 0, 0);
}

static void decode_set(Decoder *decoder) {
    static const uint32_t ONES[TYPES] = {
        [TYPE_F32] = 0x3f800000, [TYPE_F16] = 0x3c00, [TYPE_BF16] = 0x3f80};
    Type type = element_type(decoder->now.types[0]);
    Comparison made = start_comparison(decoder, decoder->now.types[1]);
    Slot truth = constant(decoder, type_is_float(type) ? ONES[type] : UINT32_MAX, TYPE_U32);
    Slot halves[2] = {NO_SLOT, NO_SLOT};
    for (size_t half = 0; half <= made.is_pair; half++)
        halves[half] = emit_value(decoder, "selp.u32", truth, constant(decoder, 0, TYPE_U32),
                                  combine(decoder, &made, compare(decoder, &made, half)));
    emit(decoder, made.is_pair ? "join.u16" : "mov.u32",
         target(decoder, &decoder->now.operands[0], TYPE_U32), halves[0], halves[1], 0);
}

static void decode_slct(Decoder *decoder) {
    const Statement *now = &decoder->now;
    Type type = now->types[0];
    Phrase comparison =
        phrase("setp.ge%s.%s", take(decoder, "ftz") ? ".ftz" : "", type_name(now->types[1]));
    Slot holds =
        emit_value(decoder, comparison.text, source(decoder, &now->operands[3], now->types[1]),
                   constant(decoder, 0, TYPE_U32), 0);
    Slot first = source(decoder, &now->operands[1], type);
    Slot second = source(decoder, &now->operands[2], type);
    emit(decoder, phrase("selp.%s", type_name(type)).text, target(decoder, &now->operands[0], type),
         first, second, holds);
}

const Opcode comparison_opcodes[] = {
    {"setp", decode_setp}, {"set", decode_set}, {"slct", decode_slct}, {0}};
