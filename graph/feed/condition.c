#include "graph/feed/condition.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef enum {
    EITHER,
    BOTH,
    EQUAL,
    UNEQUAL,
    AT_MOST,
    AT_LEAST,
    BELOW,
    ABOVE,
    BIT_AND,
    SHIFT_LEFT,
    SUM,
    DIFFERENCE,
    POWER,
    PRODUCT,
    QUOTIENT,
    REMAINDER,
    LEAF,
} Operation;

struct Expression {
    Operation operation;
    const Expression *left;
    const Expression *right;
    const char *symbol; /* NULL for a number */
    int64_t number;
};

/* Python's precedence, from the loosest. */
enum { OF_OR = 1, OF_AND, OF_COMPARISON, OF_BITS, OF_SHIFT, OF_SUM, OF_PRODUCT, OF_POWER };
enum { LONGEST_CONDITION = 1000 };

/* A spelling comes before those that it begins with. */
static const struct {
    const char *spelling;
    Operation operation;
    int precedence;
} operators[] = {
    {"or", EITHER, OF_OR},        {"||", EITHER, OF_OR},          {"and", BOTH, OF_AND},
    {"&&", BOTH, OF_AND},         {"==", EQUAL, OF_COMPARISON},   {"!=", UNEQUAL, OF_COMPARISON},
    {"<<", SHIFT_LEFT, OF_SHIFT}, {"<=", AT_MOST, OF_COMPARISON}, {">=", AT_LEAST, OF_COMPARISON},
    {"<", BELOW, OF_COMPARISON},  {">", ABOVE, OF_COMPARISON},    {"&", BIT_AND, OF_BITS},
    {"+", SUM, OF_SUM},           {"-", DIFFERENCE, OF_SUM},      {"**", POWER, OF_POWER},
    {"*", PRODUCT, OF_PRODUCT},   {"//", QUOTIENT, OF_PRODUCT},   {"/", QUOTIENT, OF_PRODUCT},
    {"%", REMAINDER, OF_PRODUCT},
};

typedef struct {
    const char *next;
    const char *expected; /* at `next`, once parsing has failed */
    Strings symbols;
    Arena *arena;
} Parser;

static const Expression zero = {LEAF};

static bool is_of_a_name(char letter) {
    return isalnum((unsigned char)letter) || letter == '_';
}

static bool comes_next(Parser *parser, const char *spelling) {
    size_t length = strlen(spelling);
    parser->next += strspn(parser->next, " \t\r\n");
    return !parser->expected && strncmp(parser->next, spelling, length) == 0 &&
           !(is_of_a_name(*spelling) && is_of_a_name(parser->next[length]));
}

static bool take(Parser *parser, const char *spelling) {
    bool is_next = comes_next(parser, spelling);
    parser->next += is_next ? strlen(spelling) : 0;
    return is_next;
}

static void expect(Parser *parser, bool is_there, const char *what) {
    if (!is_there && !parser->expected)
        parser->expected = what;
}

static const Expression *keep(Parser *parser, Expression expression) {
    return arena_copy(parser->arena, &expression, sizeof expression);
}

static const Expression *parse(Parser *parser, int least_precedence);

static const Expression *parse_operand(Parser *parser) {
    if (take(parser, "not"))
        return keep(parser, (Expression){EQUAL, &zero, parse(parser, OF_COMPARISON)});
    if (take(parser, "!"))
        return keep(parser, (Expression){EQUAL, &zero, parse(parser, OF_POWER)});
    if (take(parser, "-"))
        return keep(parser, (Expression){DIFFERENCE, &zero, parse(parser, OF_POWER)});
    if (take(parser, "(")) {
        const Expression *inner = parse(parser, OF_OR);
        expect(parser, take(parser, ")"), "a closing parenthesis");
        return inner;
    }
    const char *start = parser->next;
    if (!parser->expected && isdigit((unsigned char)*start))
        return keep(parser,
                    (Expression){LEAF, .number = strtoll(start, (char **)&parser->next, 10)});
    while (!parser->expected && is_of_a_name(*parser->next))
        parser->next++;
    expect(parser, parser->next > start, "a number or a symbol");
    const char *symbol = arena_format(parser->arena, "%.*s", (int)(parser->next - start), start);
    LIST_PUSH(parser->arena, parser->symbols, symbol);
    return keep(parser, (Expression){LEAF, .symbol = symbol});
}

static const Expression *parse_choices(Parser *parser, const Expression *left) {
    const char *closing = take(parser, "(") ? ")" : take(parser, "[") ? "]" : NULL;
    const Expression *any = &zero;
    expect(parser, closing != NULL, "a list such as (64, 128)");
    for (bool more = closing != NULL; more && !comes_next(parser, closing);
         more = take(parser, ",")) {
        const Expression *equal = keep(parser, (Expression){EQUAL, left, parse(parser, OF_BITS)});
        any = keep(parser, (Expression){EITHER, any, equal});
    }
    expect(parser, closing && take(parser, closing), "the end of the list");
    return any;
}

static const Expression *parse(Parser *parser, int least_precedence) {
    const Expression *left = parse_operand(parser);
    const Expression *compared = NULL; /* the middle of a chain such as 1 < N <= 8 */
    for (;;) {
        if (least_precedence <= OF_COMPARISON && take(parser, "in")) {
            left = parse_choices(parser, left);
            continue;
        }
        size_t i = 0;
        while (i < COUNT_OF(operators) && !comes_next(parser, operators[i].spelling))
            i++;
        if (i == COUNT_OF(operators) || operators[i].precedence < least_precedence)
            return left;
        take(parser, operators[i].spelling);
        const Expression *right = parse(parser, operators[i].precedence + 1);
        bool compares = operators[i].precedence == OF_COMPARISON;
        bool is_chained = compares && compared;
        const Expression *own =
            keep(parser, (Expression){operators[i].operation, is_chained ? compared : left, right});
        left = is_chained ? keep(parser, (Expression){BOTH, left, own}) : own;
        compared = compares ? right : NULL;
    }
}

bool condition_parse(const char *text, Arena *arena, Condition *condition, Status *status) {
    if (strlen(text) > LONGEST_CONDITION)
        return FAIL(status, STATUS_INVALID, "is longer than %d bytes", LONGEST_CONDITION);
    Parser parser = {text, .arena = arena};
    const Expression *root = parse(&parser, OF_OR);
    expect(&parser, !*parser.next, "an operator such as == or <=");
    *condition = (Condition){text, root, parser.symbols};
    return !parser.expected || FAIL(status, STATUS_INVALID, "expected %s %s%s", parser.expected,
                                    *parser.next ? "at: " : "at its end", parser.next);
}

Binding *bindings_find(const Bindings *bindings, const char *symbol) {
    LIST_EACH (binding, *bindings)
        if (strcmp(binding->symbol, symbol) == 0)
            return binding;
    return NULL;
}

/* No sum or product of two of these passes a Wide. */
static Wide saturated(Wide number) {
    return number > INT64_MAX ? INT64_MAX : number < -INT64_MAX ? -INT64_MAX : number;
}

static Wide power(Wide base, Wide exponent) {
    Wide result = 1;
    for (Wide done = 0; done < exponent && done < 64; done++)
        result = saturated(result * base);
    return result;
}

static Wide apply(Operation operation, Wide left, Wide right) {
    switch (operation) {
    case EITHER:
        return left || right;
    case BOTH:
        return left && right;
    case EQUAL:
        return left == right;
    case UNEQUAL:
        return left != right;
    case AT_MOST:
        return left <= right;
    case AT_LEAST:
        return left >= right;
    case BELOW:
        return left < right;
    case ABOVE:
        return left > right;
    case BIT_AND:
        return left & right;
    case SHIFT_LEFT:
        return left * power(2, right);
    case SUM:
        return left + right;
    case DIFFERENCE:
        return left - right;
    case POWER:
        return power(left, right);
    case PRODUCT:
        return left * right;
    case QUOTIENT:
        return right ? left / right : 0;
    default:
        return right ? left % right : left;
    }
}

/* Returns false if the value hangs on a symbol that is not bound. */
static bool evaluate(const Expression *expression, const Bindings *bindings, Wide *value) {
    if (expression->operation == LEAF) {
        const Binding *bound =
            expression->symbol ? bindings_find(bindings, expression->symbol) : NULL;
        *value = bound ? bound->size : expression->number;
        return bound || !expression->symbol;
    }
    Wide left;
    Wide right;
    bool knows_left = evaluate(expression->left, bindings, &left);
    bool knows_right = evaluate(expression->right, bindings, &right);
    *value = saturated(apply(expression->operation, left, right));
    if (expression->operation == BOTH && ((knows_left && !left) || (knows_right && !right)))
        return true;
    if (expression->operation == EITHER && ((knows_left && left) || (knows_right && right)))
        return true;
    return knows_left && knows_right;
}

bool condition_may_hold(const Condition *condition, const Bindings *bindings) {
    Wide value;
    return !evaluate(condition->root, bindings, &value) || value != 0;
}
