/* Cuts PTX into tokens. After a failure every token is the end, so no loop over them goes on. */
#pragma once

#include <stdint.h>
#include <string.h>

#include "base/status.h"

enum { MOST_TOKEN_BYTES = 1 << 16, MOST_NESTING = 64 };

typedef enum {
    TOKEN_END,
    TOKEN_NAME,      /* with any dots inside it: "ld.global.f32", "%tid.x" */
    TOKEN_DIRECTIVE, /* ".reg" */
    TOKEN_NUMBER,
    TOKEN_STRING, /* with its quotes */
    TOKEN_MARK,
} TokenKind;

typedef struct {
    TokenKind kind;
    unsigned length;
    const char *text;
} Token;

typedef struct {
    Token token; /* the next to be taken */
    unsigned line;
    bool has_failed;
    Status *status;
} Lexer;

typedef struct {
    enum { NUMBER_INTEGER, NUMBER_F32, NUMBER_F64 } kind;
    uint64_t bits;
} Number;

/* The text ends with a zero byte. */
Lexer lexer_start(const char *text, unsigned line, Status *status);

Token lexer_take(Lexer *lexer);

static inline bool token_is(Token token, const char *text) {
    return token.length == strlen(text) && memcmp(token.text, text, token.length) == 0;
}

/* Takes the next token if it is that one. */
static inline bool lexer_accept(Lexer *lexer, const char *text) {
    return token_is(lexer->token, text) && (lexer_take(lexer), true);
}

/* These fail unless the next token is as they say. */
bool lexer_expect(Lexer *lexer, const char *text);
Token lexer_name(Lexer *lexer);
uint64_t lexer_count(Lexer *lexer, uint64_t most);

/* Whether a constant expression comes next. */
bool lexer_sees_number(const Lexer *lexer);

Number lexer_number(Lexer *lexer);

/* Passes over all up to the next `;`, or the `}` that closes the next `{`, and that too. */
void lexer_skip_statement(Lexer *lexer);
void lexer_skip_braces(Lexer *lexer);

/* Sets STATUS_INVALID with the line, unless it has failed before. Returns false. */
bool lexer_fail(Lexer *lexer, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The same, for "expected WHAT, and found TOKEN". */
bool lexer_fail_expecting(Lexer *lexer, const char *what);
