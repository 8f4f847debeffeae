#include "gpu/ptx/read/decoder.h"

#include "gpu/ptx/machine/special.h"
#include "gpu/ptx/read/declaration.h"

bool take(Decoder *decoder, const char *modifier) {
    return take_one(decoder, modifier) == 0;
}

int take_one(Decoder *decoder, const char *choices) {
    Statement *now = &decoder->now;
    for (int index = 0; *choices; index++) {
        size_t length = strcspn(choices, "|");
        for (size_t i = 0; i < now->modifier_count; i++) {
            const char *own = now->modifiers[i];
            if (own && strncmp(own, choices, length) == 0 && !own[length]) {
                now->modifiers[i] = NULL;
                return index;
            }
        }
        choices += length + (choices[length] == '|');
    }
    return -1;
}

void take_all(Decoder *decoder, const char *prefix) {
    for (size_t i = 0; i < decoder->now.modifier_count; i++)
        if (decoder->now.modifiers[i] && g_str_has_prefix(decoder->now.modifiers[i], prefix))
            decoder->now.modifiers[i] = NULL;
}

Space take_space(Decoder *decoder) {
    if (take_one(decoder, "global|const") >= 0)
        return SPACE_GLOBAL;
    if (take_one(decoder, "shared|shared::cta") >= 0)
        return SPACE_SHARED;
    return take_one(decoder, "local|param|param::entry|param::func") >= 0 ? SPACE_PRIVATE
                                                                          : SPACE_GENERIC;
}

Phrase take_rest(Decoder *decoder) {
    Statement *now = &decoder->now;
    Phrase rest;
    char *end = stpcpy(rest.text, now->name);
    for (size_t i = 0; i < now->modifier_count; i++)
        if (now->modifiers[i])
            end = stpcpy(stpcpy(end, "."), now->modifiers[i]);
    now->modifier_count = 0;
    return rest;
}

static Slot width_bit(Type type) {
    return type_is_wide(type) ? SLOT_IS_WIDE : 0;
}

Slot new_register(Decoder *decoder, Type type) {
    Function *function = decoder->function;
    Slot slot = function->register_bytes;
    if (!require(decoder, slot < MOST_REGISTER_BYTES))
        return width_bit(type);
    function->register_bytes += MAX(1, type_bytes(type) / 4) * SLOT_BYTES;
    while (function->is_read.count < register_index(function->register_bytes))
        LIST_PUSH(decoder->arena, function->is_read, false);
    return slot | width_bit(type);
}

Slot temporary(Decoder *decoder, Type type) {
    if (decoder->temporaries_used == decoder->temporaries.count)
        LIST_PUSH(decoder->scratch, decoder->temporaries,
                  new_register(decoder, TYPE_U64) - SLOT_IS_WIDE);
    return decoder->temporaries.items[decoder->temporaries_used++] | width_bit(type);
}

Slot constant(Decoder *decoder, uint64_t bits, Type type) {
    bool is_wide = type_is_wide(type);
    struct {
        uint64_t bits;
        Slot slot;
    } entry = {is_wide ? bits : (uint32_t)bits,
               decoder->constants->len | width_bit(type) | SLOT_IS_CONSTANT},
      *known = g_hash_table_lookup(decoder->constant_slots[is_wide], &entry);
    if (known || !require(decoder, decoder->constants->len < MOST_REGISTER_BYTES))
        return known ? known->slot : width_bit(type);
    for (unsigned lane = 0; lane < WARP_THREADS; lane++)
        g_byte_array_append(decoder->constants, (const guint8 *)&entry.bits, is_wide ? 8 : 4);
    g_hash_table_add(decoder->constant_slots[is_wide],
                     arena_copy(decoder->scratch, &entry, sizeof entry));
    return entry.slot;
}

static Instruction *add_instruction(Decoder *decoder, Instruction instruction) {
    instruction.guard = decoder->now.guard;
    instruction.guard_flip = decoder->now.guard_flip;
    instruction.is_in_library = !decoder->lines.now.is_users;
    if (instruction.step || instruction.guard)
        instruction.site = lines_site(&decoder->lines, decoder->now.line);
    LIST_PUSH(decoder->scratch, decoder->function->code, instruction);
    return &decoder->function->code.items[decoder->function->code.count - 1];
}

Instruction *emit_step(Decoder *decoder, Step step, const void *detail, size_t detail_bytes) {
    return add_instruction(
        decoder,
        (Instruction){.step = step,
                      .detail = detail ? arena_copy(decoder->arena, detail, detail_bytes) : NULL});
}

Instruction *emit(Decoder *decoder, const char *spelling, Slot result, Slot first, Slot second,
                  Slot third) {
    Instruction instruction = {.slots = {result, first, second, third},
                               .operation = operation_named(spelling)};
    if (require(decoder, instruction.operation)) {
        instruction.compute = operation_function(instruction.operation);
        for (size_t i = 0; i <= MOST_SOURCES; i++)
            require(decoder, !type_is_wide(instruction.operation->types[i]) ||
                                 instruction.slots[i] & SLOT_IS_WIDE);
    }
    return add_instruction(decoder, instruction);
}

Slot emit_value(Decoder *decoder, const char *spelling, Slot first, Slot second, Slot third) {
    const Operation *operation = operation_named(spelling);
    Slot result = temporary(decoder, operation ? operation->types[0] : TYPE_U32);
    emit(decoder, spelling, result, first, second, third);
    return result;
}

static Slot special_register(Decoder *decoder, Token name) {
    Special special;
    Type type;
    if (!require(decoder, special_named(name.text, name.length, &special, &type)))
        return NO_SLOT;
    if (!special.value) {
        Slot time = temporary(decoder, TYPE_U64);
        emit_step(decoder, special_read_clock, NULL, 0)->slots[0] = time;
        return special.index ? emit_value(decoder, "upper.u32", time, 0, 0) : time;
    }
    LIST_EACH (known, decoder->function->specials)
        if (known->value == special.value && known->index == special.index)
            return known->slot;
    special.slot = new_register(decoder, type);
    LIST_PUSH(decoder->arena, decoder->function->specials, special);
    return special.slot;
}

static uint64_t variable_address(const Operand *operand) {
    return operand->kind == OPERAND_KERNEL_PARAMETER
               ? window_start(1, PRIVATE_WINDOW_BITS) + operand->offset
               : operand->offset;
}

static bool is_in_frame(const Operand *operand) {
    return operand->kind == OPERAND_VARIABLE && operand->space == SPACE_PRIVATE;
}

/* In whatever width it has. */
static Slot value_of(Decoder *decoder, const Operand *operand, Type type) {
    switch (operand->kind) {
    case OPERAND_REGISTER:
        if (register_index(operand->slot) < decoder->function->is_read.count)
            decoder->function->is_read.items[register_index(operand->slot)] = true;
        return operand->slot;
    case OPERAND_NUMBER:
        return constant(decoder, number_as(operand->number, type), type);
    case OPERAND_VARIABLE:
    case OPERAND_KERNEL_PARAMETER:
        return is_in_frame(operand) ? emit_value(decoder, "add.u64", FRAME_SLOT,
                                                 constant(decoder, operand->offset, TYPE_U64), 0)
                                    : constant(decoder, variable_address(operand), type);
    case OPERAND_FUNCTION:
        LIST_PUSH(decoder->arena, decoder->function->callees, operand->function);
        return constant(decoder, (uintptr_t)operand->function, type);
    case OPERAND_NAME:
        return special_register(decoder, operand->name);
    default:
        return require(decoder, false);
    }
}

Slot source(Decoder *decoder, const Operand *operand, Type type) {
    if (operand->kind == OPERAND_LIST && operand->count == 1)
        operand = operand->items;
    require(decoder, !operand->is_address);
    Slot slot = value_of(decoder, operand, type);
    if (operand->is_negated)
        slot = emit_value(decoder, "not.pred", slot, 0, 0);
    if (operand->kind == OPERAND_REGISTER && operand->offset) {
        Type own = slot & SLOT_IS_WIDE ? TYPE_U64 : TYPE_U32;
        slot = emit_value(decoder, own == TYPE_U64 ? "add.u64" : "add.u32", slot,
                          constant(decoder, operand->offset, own), 0);
    }
    if ((slot & SLOT_IS_WIDE) == width_bit(type))
        return slot;
    return emit_value(decoder, type_is_wide(type) ? "cvt.u64.u32" : "cvt.u32.u64", slot, 0, 0);
}

Slot target(Decoder *decoder, const Operand *operand, Type type) {
    Statement *now = &decoder->now;
    if (operand->kind == OPERAND_LIST && operand->count == 1)
        operand = operand->items;
    if (operand->kind == OPERAND_SINK ||
        !require(decoder, operand->kind == OPERAND_REGISTER && !operand->is_address &&
                              (operand->slot & SLOT_IS_WIDE || !type_is_wide(type))))
        return temporary(decoder, type);
    if (operand->slot == now->guard) {
        Slot guard = now->guard;
        now->guard = NO_SLOT;
        now->guard = emit_value(decoder, "mov.pred", guard, 0, 0);
    }
    if ((operand->slot & SLOT_IS_WIDE) == width_bit(type))
        return operand->slot;
    Widening widening = {operand->slot, temporary(decoder, type), type_is_signed(type)};
    LIST_PUSH(decoder->scratch, decoder->widenings, widening);
    return widening.narrow;
}

/* A register of 128 bits stands for a list of its two halves. */
static const Slot *list_slots(Decoder *decoder, const Operand *list, size_t count, Type type,
                              Slot (*slot_of)(Decoder *, const Operand *, Type)) {
    Slot *slots = ARENA_NEW(decoder->arena, Slot, count);
    Operand halves[2] = {*list, *list};
    halves[1].slot += 2 * SLOT_BYTES;
    bool is_whole = list->kind == OPERAND_REGISTER && list->type == TYPE_B128;
    const Operand *items = list->kind == OPERAND_LIST ? list->items : halves;
    size_t given = list->kind == OPERAND_LIST ? list->count : is_whole ? 2 : 1;
    for (size_t i = 0; require(decoder, given == count) && i < count; i++)
        slots[i] = slot_of(decoder, &items[i], type);
    return slots;
}

const Slot *sources(Decoder *decoder, const Operand *list, size_t count, Type type) {
    return list_slots(decoder, list, count, type, source);
}

const Slot *targets(Decoder *decoder, const Operand *list, size_t count, Type type) {
    return list_slots(decoder, list, count, type, target);
}

Address address_in(Decoder *decoder, const Operand *operand, Space space) {
    require(decoder, operand->is_address);
    if (operand->kind == OPERAND_VARIABLE || operand->kind == OPERAND_KERNEL_PARAMETER)
        return (Address){is_in_frame(operand) ? FRAME_SLOT : constant(decoder, 0, TYPE_U64),
                         variable_address(operand), operand->space};
    return (Address){value_of(decoder, operand, TYPE_U64), operand->offset, space};
}

void decoder_finish_statement(Decoder *decoder) {
    LIST_EACH (each, decoder->widenings)
        emit(decoder, each->is_signed ? "cvt.s64.s32" : "cvt.u64.u32", each->wide, each->narrow, 0,
             0);
    decoder->widenings.count = 0;
    decoder->temporaries_used = 0;
    for (size_t i = 0; i < decoder->now.modifier_count; i++)
        require(decoder, !decoder->now.modifiers[i]);
}

void decoder_note_shared(Decoder *decoder, SharedArray array) {
    LIST_EACH (known, decoder->function->shared)
        if (known->window == array.window)
            return;
    LIST_PUSH(decoder->arena, decoder->function->shared, array);
}
