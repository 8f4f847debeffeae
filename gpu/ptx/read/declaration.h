/* Reads the declaration of a register, a parameter or a variable. */
#pragma once

#include "gpu/ptx/code.h"
#include "gpu/ptx/read/lexer.h"

#define MOST_VARIABLE_BYTES ((uint64_t)1 << 32)

typedef struct {
    Type type; /* TYPE_NONE for a texture or the like */
    unsigned vector;
    uint32_t alignment;
    /* The rest is of one name. */
    Token name;
    uint64_t range; /* 4 for `%r<4>`; else 0 */
    uint64_t bytes;
    bool is_unsized; /* `name[]` */
} Declaration;

/* Reads what lies between the state space and the first name. */
Declaration declaration_start(Lexer *lexer);

void declaration_read_name(Lexer *lexer, Declaration *declaration);

/* A number's bits as an operand or an element of a type. */
uint64_t number_as(Number number, Type type);

/* What a name stands for outside functions, or NULL. */
Symbol *symbol_find(const Module *module, Token name);

/* Makes it if it is new. */
Symbol *symbol_add(Module *module, Token name);

/* Reads the rest of a statement that declares `.global` or `.const` variables, and makes them. */
void variables_read(Lexer *lexer, Module *module, bool is_extern);

/* Gives room at the end of `*used` bytes, and returns its offset. Fails past `most`. */
uint32_t declaration_place(Lexer *lexer, const Declaration *declaration, uint32_t *used,
                           uint32_t most);
