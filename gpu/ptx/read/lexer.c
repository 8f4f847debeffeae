#include "gpu/ptx/read/lexer.h"

#include <glib.h>
#include <stdarg.h>
#include <stdio.h>

#include "gpu/limits.h"
#include "gpu/ptx/lanes/reals.h"

bool lexer_fail(Lexer *lexer, const char *format, ...) {
    if (lexer->has_failed)
        return false;
    char reason[MESSAGE_BYTES / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    lexer->has_failed = true;
    lexer->token = (Token){TOKEN_END, 0, ""};
    return FAIL(lexer->status, STATUS_INVALID, "PTX line %u: %s", lexer->line, reason);
}

bool lexer_fail_expecting(Lexer *lexer, const char *what) {
    const unsigned most_shown = 40;
    Token found = lexer->token.kind == TOKEN_END ? (Token){TOKEN_END, 7, "the end"} : lexer->token;
    return lexer_fail(lexer, "expected %s, and found %.*s", what,
                      (int)MIN(found.length, most_shown), found.text);
}

static const char *skip_blanks(Lexer *lexer, const char *next) {
    for (;;) {
        if (next[0] == '/' && next[1] == '/') {
            next = strchrnul(next, '\n');
        } else if (next[0] == '/' && next[1] == '*') {
            for (next += 2; *next && !(next[0] == '*' && next[1] == '/'); next++)
                lexer->line += *next == '\n';
            next += *next ? 2 : 0;
        } else if (g_ascii_isspace(*next)) {
            lexer->line += *next++ == '\n';
        } else {
            return next;
        }
    }
}

static bool is_in_name(char letter) {
    return g_ascii_isalnum(letter) || letter == '_' || letter == '$' || letter == '%';
}

static const char *end_of_word(const char *next, bool has_dots) {
    for (;; next++) {
        if (next[0] == ':' && next[1] == ':')
            next++;
        else if (!is_in_name(*next) && !(has_dots && *next == '.'))
            return next;
    }
}

static const char *end_of_number(const char *start) {
    const char *end = end_of_word(start, true);
    bool has_exponent = g_ascii_tolower(end[-1]) == 'e' && !g_ascii_isalpha(start[1]);
    return has_exponent && (*end == '+' || *end == '-') ? end_of_word(end + 1, false) : end;
}

static const char *end_of_string(const char *next) {
    while (*++next && *next != '"' && *next != '\n')
        next += next[0] == '\\' && next[1];
    return next + (*next == '"');
}

static void scan(Lexer *lexer, const char *next) {
    const char *start = skip_blanks(lexer, next);
    TokenKind kind = *start ? TOKEN_MARK : TOKEN_END;
    const char *end = *start ? start + 1 : start;
    if (g_ascii_isdigit(*start)) {
        kind = TOKEN_NUMBER;
        end = end_of_number(start);
    } else if (is_in_name(*start) || *start == '.') {
        kind = *start == '.' ? TOKEN_DIRECTIVE : TOKEN_NAME;
        end = end_of_word(start + 1, kind == TOKEN_NAME);
    } else if (*start == '"') {
        kind = TOKEN_STRING;
        end = end_of_string(start);
    } else if ((*start == '<' || *start == '>') && *end == *start) {
        end++;
    }
    lexer->token = (Token){kind, (unsigned)(end - start), start};
    if (end - start > MOST_TOKEN_BYTES)
        lexer_fail(lexer, "a token has more than %d bytes", MOST_TOKEN_BYTES);
}

Lexer lexer_start(const char *text, unsigned line, Status *status) {
    Lexer lexer = {.line = line, .status = status};
    scan(&lexer, text);
    return lexer;
}

Token lexer_take(Lexer *lexer) {
    Token taken = lexer->token;
    scan(lexer, taken.text + taken.length);
    return taken;
}

bool lexer_expect(Lexer *lexer, const char *text) {
    return lexer_accept(lexer, text) || lexer_fail_expecting(lexer, text);
}

Token lexer_name(Lexer *lexer) {
    if (lexer->token.kind != TOKEN_NAME)
        lexer_fail_expecting(lexer, "a name");
    return lexer_take(lexer);
}

static Number read_literal(Lexer *lexer) {
    Token token = lexer->token;
    if (token.kind != TOKEN_NUMBER) {
        lexer_fail_expecting(lexer, "a number");
        return (Number){0};
    }
    int letter = token.text[0] == '0' ? g_ascii_tolower(token.text[1]) : 0;
    Number number = {letter == 'f' ? NUMBER_F32 : letter == 'd' ? NUMBER_F64 : NUMBER_INTEGER};
    char *end;
    if (number.kind != NUMBER_INTEGER || letter == 'b')
        number.bits = g_ascii_strtoull(token.text + 2, &end, letter == 'b' ? 2 : 16);
    else if (letter != 'x' && strspn(token.text, "0123456789U") < token.length)
        number = (Number){NUMBER_F64, bits_of_double(g_ascii_strtod(token.text, &end))};
    else
        number.bits = g_ascii_strtoull(token.text, &end, 0);
    if (end + (*end == 'U') != token.text + token.length)
        lexer_fail_expecting(lexer, "a number");
    lexer_take(lexer);
    return number;
}

uint64_t lexer_count(Lexer *lexer, uint64_t most) {
    Number number = read_literal(lexer);
    if (number.kind == NUMBER_INTEGER && number.bits <= most)
        return number.bits;
    lexer_fail(lexer, "expected a whole number of at most %" G_GUINT64_FORMAT, most);
    return 0;
}

bool lexer_sees_number(const Lexer *lexer) {
    Token token = lexer->token;
    return token.kind == TOKEN_NUMBER || token_is(token, "WARP_SZ") ||
           (token.kind == TOKEN_MARK && strchr("+-~(", *token.text));
}

static int precedence(Token token) {
    static const char *const LEVELS[] = {"|", "^", "&", "<>", "+-", "*/"};
    for (int level = 0; token.kind == TOKEN_MARK && level < (int)G_N_ELEMENTS(LEVELS); level++)
        if (strchr(LEVELS[level], *token.text))
            return level + 1;
    return 0;
}

static uint64_t apply(char sign, uint64_t left, uint64_t right) {
    switch (sign) {
    case '|':
        return left | right;
    case '^':
        return left ^ right;
    case '&':
        return left & right;
    case '<':
        return left << right % 64;
    case '>':
        return (uint64_t)((int64_t)left >> right % 64);
    case '+':
        return left + right;
    case '-':
        return left - right;
    case '*':
        return left * right;
    default:
        return right ? (uint64_t)((__int128_t)(int64_t)left / (int64_t)right) : 0;
    }
}

static Number read_expression(Lexer *lexer, int least_precedence, unsigned depth) {
    const int unary = 100;
    Number value = {NUMBER_INTEGER, WARP_THREADS};
    if (depth > MOST_NESTING) {
        lexer_fail(lexer, "an expression is nested more than %d deep", MOST_NESTING);
    } else if (lexer_accept(lexer, "(")) {
        value = read_expression(lexer, 1, depth + 1);
        lexer_expect(lexer, ")");
    } else if (lexer_sees_number(lexer) && lexer->token.kind == TOKEN_MARK) {
        char sign = *lexer_take(lexer).text;
        value = read_expression(lexer, unary, depth + 1);
        if (sign == '-' && value.kind != NUMBER_INTEGER)
            value.bits ^= (uint64_t)1 << (value.kind == NUMBER_F32 ? 31 : 63);
        else if (sign != '+')
            value.bits = ~value.bits + (sign == '-');
    } else if (!lexer_accept(lexer, "WARP_SZ")) {
        value = read_literal(lexer);
    }
    while (precedence(lexer->token) >= least_precedence) {
        Token sign = lexer_take(lexer);
        Number right = read_expression(lexer, precedence(sign) + 1, depth + 1);
        if (value.kind != NUMBER_INTEGER || right.kind != NUMBER_INTEGER)
            lexer_fail(lexer, "arithmetic on constants is read for integers only");
        value.bits = apply(*sign.text, value.bits, right.bits);
    }
    return value;
}

Number lexer_number(Lexer *lexer) {
    return read_expression(lexer, 1, 0);
}

void lexer_skip_statement(Lexer *lexer) {
    while (lexer->token.kind != TOKEN_END && !token_is(lexer->token, ";"))
        lexer_take(lexer);
    lexer_expect(lexer, ";");
}

/* Most of a library's text is bodies that never run, so this makes no tokens. */
void lexer_skip_braces(Lexer *lexer) {
    if (!token_is(lexer->token, "{")) {
        lexer_fail_expecting(lexer, "{");
        return;
    }
    const char *next = lexer->token.text + 1;
    for (size_t depth = 1; depth > 0;) {
        next = skip_blanks(lexer, next + strcspn(next, "{}/\"\n"));
        if (!*next) {
            lexer_fail(lexer, "a { is never closed");
            return;
        }
        depth += (size_t)((*next == '{') - (*next == '}'));
        next = *next == '"' ? end_of_string(next) : next + 1;
    }
    scan(lexer, next);
}
