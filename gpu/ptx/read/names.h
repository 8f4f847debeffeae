/* The names that are declared within a function, each in the braces around it. */
#pragma once

#include "gpu/ptx/read/decoder.h"

typedef struct {
    Operand meaning; /* a register has no slot until it is used; a label's count is its place */
    uint64_t range;
    SharedArray array;
} Name;

typedef struct {
    Decoder *decoder;
    GHashTable *table;
    LIST(unsigned) outer_scopes;
} Names;

Names names_start(Decoder *decoder);

void names_free(Names *names);

void names_enter_scope(Names *names);
void names_leave_scope(Names *names);

void names_declare(Names *names, Token text, Name name);

/* Looks from a scope outward. NULL if it is not declared in the function. */
Name *names_find(const Names *names, Token text, unsigned scope);

/* Reads one of a statement's operands. */
Operand operand_read(Names *names, Lexer *lexer);
