/* What turns one statement into instructions. A decoder takes the modifiers that it knows and asks
 * for its operands. A modifier that is left over, or an operand that does not fit, refuses the
 * statement, which then stops the thread that reaches it. */
#pragma once

#include "gpu/ptx/code.h"
#include "gpu/ptx/read/lines.h"

enum { MOST_MODIFIERS = 16, MOST_TYPES = 4, MOST_OPERANDS = 10, MOST_REGISTER_BYTES = 64 << 20 };

typedef enum {
    OPERAND_NONE,
    OPERAND_SINK, /* `_` */
    OPERAND_REGISTER,
    OPERAND_NUMBER,
    OPERAND_VARIABLE, /* its address is `offset`, from the frame's if it is private */
    OPERAND_KERNEL_PARAMETER,
    OPERAND_FUNCTION,
    OPERAND_NAME, /* a label, a special register, or nothing known */
    OPERAND_LIST, /* in braces or parentheses */
    OPERAND_PAIR, /* `a|b` */
} OperandKind;

typedef struct Operand {
    OperandKind kind;
    bool is_negated;
    bool is_address; /* in brackets */
    Slot slot;
    Type type; /* of a register */
    Number number;
    Space space;
    uint64_t offset;
    uint32_t bytes; /* of a variable */
    Function *function;
    Token name;
    const struct Operand *items;
    size_t count;
} Operand;

typedef struct {
    char spelling[128];
    char words[128];
    const char *name;
    const char *modifiers[MOST_MODIFIERS]; /* NULL once taken */
    size_t modifier_count;
    Type types[MOST_TYPES];
    size_t type_count;
    Operand operands[MOST_OPERANDS];
    size_t operand_count;
    Slot guard;
    uint32_t guard_flip;
    unsigned line;
    bool is_refused;
} Statement;

/* A result that is computed in a narrow lane, and belongs in a wide register. */
typedef struct {
    Slot wide;
    Slot narrow;
    bool is_signed;
} Widening;

typedef struct {
    size_t instruction;
    Token label;
    unsigned scope;
    unsigned line;
} Jump;

typedef struct {
    Function *function;
    Arena *arena;   /* the module's */
    Arena *scratch; /* until the function is decoded */
    Statement now;
    Lines lines;
    unsigned scope;
    GByteArray *constants;
    GHashTable *constant_slots[2]; /* narrow and wide */
    LIST(Slot) temporaries;
    size_t temporaries_used;
    LIST(Widening) widenings;
    LIST(Jump) jumps;
    Slot carry;
} Decoder;

/* Whether the statement has a modifier, which is then taken. */
bool take(Decoder *decoder, const char *modifier);

/* The index of the one that it has among "first|second|...", or -1. */
int take_one(Decoder *decoder, const char *choices);

/* Takes all that start with a prefix. */
void take_all(Decoder *decoder, const char *prefix);

/* SPACE_GENERIC if it names none. */
Space take_space(Decoder *decoder);

/* The statement's name and the modifiers that are left, which are taken. */
Phrase take_rest(Decoder *decoder);

/* Refuses the statement unless something holds, and returns whether it does. */
static inline bool require(Decoder *decoder, bool holds) {
    decoder->now.is_refused |= !holds;
    return holds;
}

Slot new_register(Decoder *decoder, Type type);

/* A register that lasts for this statement. */
Slot temporary(Decoder *decoder, Type type);

Slot constant(Decoder *decoder, uint64_t bits, Type type);

/* Where an operand can be read or written as a type. */
Slot source(Decoder *decoder, const Operand *operand, Type type);
Slot target(Decoder *decoder, const Operand *operand, Type type);

/* The same for each of exactly `count` in a list. One alone may stand for a list of it. */
const Slot *sources(Decoder *decoder, const Operand *list, size_t count, Type type);
const Slot *targets(Decoder *decoder, const Operand *list, size_t count, Type type);

typedef struct {
    Slot base;
    uint64_t offset;
    Space space;
} Address;

Address address_in(Decoder *decoder, const Operand *operand, Space space);

/* Adds an operation by its spelling. Its slots must be as wide as it reads them. */
Instruction *emit(Decoder *decoder, const char *spelling, Slot result, Slot first, Slot second,
                  Slot third);

/* The same into a temporary, which it returns. */
Slot emit_value(Decoder *decoder, const char *spelling, Slot first, Slot second, Slot third);

/* Adds a step, with a copy of its `detail`. The result lasts until the next is added. */
Instruction *emit_step(Decoder *decoder, Step step, const void *detail, size_t detail_bytes);

#define EMIT_STEP(decoder, step, detail) emit_step(decoder, step, &(detail), sizeof(detail))

/* Adds what the statement's operands still need. */
void decoder_finish_statement(Decoder *decoder);

void decoder_note_shared(Decoder *decoder, SharedArray array);
