#include "fuzz/gen/motifs/notation.h"

#include "fuzz/gen/motifs/catalog.h"
#include "graph/ops.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    Term *term;
    size_t output;
} NamedTerm;

typedef struct {
    Tape *tape;
    Arena *arena;
    Pattern *pattern;
    LIST(char) text;
    const char *next;
    LIST(NamedTerm) bindings;
    const char *broken_at;
} Parser;

static void expect(Parser *parser, bool condition) {
    if (!condition && !parser->broken_at)
        parser->broken_at = parser->next;
}

/* The bar or the brace that ends an alternative, or the end of a malformed text. */
static const char *alternative_end(const char *text) {
    for (int depth = 0; *text && (depth > 0 || (*text != '|' && *text != '}')); text++)
        depth += (*text == '{') - (*text == '}');
    return text;
}

static const char *fragment_text(const char *name, size_t length) {
    for (size_t i = 0; i < fragment_count; i++)
        if (strncmp(fragments[i].name, name, length) == 0 && !fragments[i].name[length])
            return fragments[i].text;
    return "?";
}

/* Copies a text up to the end of its alternative, with one choice for each {a|b}, and each <name>
 * replaced. */
static void expand(Parser *parser, const char *text) {
    while (*text && *text != '|' && *text != '}') {
        if (*text == '<') {
            size_t length = strcspn(text + 1, ">");
            expand(parser, fragment_text(text + 1, length));
            text += 1 + length + (text[1 + length] == '>');
        } else if (*text == '{') {
            const char *chosen = text + 1;
            int count = 1;
            for (text = alternative_end(chosen); *text == '|'; text = alternative_end(text + 1))
                count++;
            for (int skipped = tape_below(parser->tape, count); skipped > 0; skipped--)
                chosen = alternative_end(chosen) + 1;
            expand(parser, chosen);
            text += *text == '}';
        } else {
            LIST_PUSH(parser->arena, parser->text, *text++);
        }
    }
}

static char peek(Parser *parser) {
    parser->next += strspn(parser->next, " ");
    return *parser->next;
}

static bool accept(Parser *parser, char sign) {
    bool found = !parser->broken_at && peek(parser) == sign;
    parser->next += found;
    return found;
}

static const char *take_text(Parser *parser, size_t length) {
    char *text = arena_zeroed(parser->arena, length + 1);
    memcpy(text, parser->next, length);
    parser->next += length;
    return text;
}

/* Empty where no word follows. */
static const char *take_word(Parser *parser) {
    size_t length = isalpha(peek(parser)) || peek(parser) == '_';
    while (length > 0 && (isalnum(parser->next[length]) || parser->next[length] == '_'))
        length++;
    return take_text(parser, length);
}

/* The same, where it may be an operator's name after its domain. */
static const char *take_name(Parser *parser) {
    size_t length = 0;
    for (peek(parser); isalnum(parser->next[length]) || parser->next[length] == '.';)
        length++;
    return parser->next[length] == '(' ? take_text(parser, length) : take_word(parser);
}

/* A word that `sign` follows, or else NULL with nothing read. */
static const char *take_word_before(Parser *parser, char sign) {
    const char *start = parser->next;
    const char *word = take_word(parser);
    if (*word && accept(parser, sign))
        return word;
    parser->next = start;
    return NULL;
}

static const NamedTerm *find_binding(const Parser *parser, const char *name) {
    for (size_t i = parser->bindings.count; i-- > 0;)
        if (strcmp(parser->bindings.items[i].name, name) == 0)
            return &parser->bindings.items[i];
    return NULL;
}

/* NULL for a name that is not bound. */
static Term *name_term(const Parser *parser, const char *name) {
    const NamedTerm *binding = find_binding(parser, name);
    return !binding
               ? NULL
               : arena_copy(parser->arena,
                            &(Term){TERM_NAME, .named = binding->term, .output = binding->output},
                            sizeof(Term));
}

static Item parse_item(Parser *parser) {
    Item item = {0};
    const char *source = take_word_before(parser, '.');
    if (source) {
        item.source = name_term(parser, source);
        expect(parser, item.source != NULL);
    }
    if (isalpha(peek(parser))) {
        item.word = take_word(parser);
        return item;
    }
    char *end;
    item.number = strtoll(parser->next, &end, 10);
    expect(parser, end != parser->next);
    parser->next = end;
    return item;
}

/* From after the opening bracket. */
static void parse_items(Parser *parser, Term *term) {
    for (bool multiplies = false; !parser->broken_at && !accept(parser, ']');) {
        Item item = parse_item(parser);
        item.multiplies = multiplies;
        LIST_PUSH(parser->arena, term->items, item);
        multiplies = accept(parser, '*');
        expect(parser, multiplies || accept(parser, ',') || peek(parser) == ']');
    }
}

static Term *parse_term(Parser *parser);

static Term *parse_attribute(Parser *parser, OpKind op, const char *name) {
    const AttributeSpec *spec = op == OP_UNKNOWN ? NULL : op_attribute(op, name);
    expect(parser, spec != NULL);
    Term *value;
    if (spec && (spec->type == ATTRIBUTE_STRING || spec->names_type)) {
        value =
            arena_copy(parser->arena, &(Term){TERM_TEXT, .text = take_word(parser)}, sizeof(Term));
        LIST_PUSH(parser->arena, parser->pattern->terms, value);
    } else {
        value = parse_term(parser);
    }
    value->attribute = name;
    return value;
}

/* From after the opening parenthesis. */
static void parse_arguments(Parser *parser, Term *term) {
    do {
        const char *attribute = take_word_before(parser, '=');
        if (attribute)
            LIST_PUSH(parser->arena, term->attributes,
                      parse_attribute(parser, term->op, attribute));
        else
            LIST_PUSH(parser->arena, term->operands, parse_term(parser));
    } while (accept(parser, ','));
    expect(parser, accept(parser, ')') && term->operands.count <= MOST_TERM_OPERANDS);
}

static void parse_data(Parser *parser, const char *word, Term *term) {
    static const struct {
        const char *word;
        TermKind kind;
        Role role;
        bool is_input;
        bool is_free;
    } sources[] = {
        {"take", TERM_TAKE, ROLE_DATA},
        {"take_freely", TERM_TAKE, ROLE_DATA, .is_free = true},
        {"take_positive", TERM_TAKE, ROLE_POSITIVE},
        {"take_zeros", TERM_TAKE, ROLE_ZEROS},
        {"take_edges", TERM_TAKE, ROLE_EDGES},
        {"input", TERM_DATA, ROLE_DATA, true},
        {"factor", TERM_DATA, ROLE_WEIGHT, true},
        {"flags", TERM_DATA, ROLE_CHANCE, true},
        {"weight", TERM_DATA, ROLE_WEIGHT},
        {"positive", TERM_DATA, ROLE_POSITIVE},
        {"divisor", TERM_DATA, ROLE_DIVISOR},
        {"", TERM_LIST},
    };
    size_t i = 0;
    while (i + 1 < COUNT_OF(sources) && strcmp(sources[i].word, word) != 0)
        i++;
    expect(parser, strcmp(sources[i].word, word) == 0);
    term->kind = sources[i].kind;
    term->role = sources[i].role;
    term->is_input = sources[i].is_input;
    term->is_free = sources[i].is_free;
    parse_items(parser, term);
}

static Term *parse_term(Parser *parser) {
    Term *term = ARENA_NEW(parser->arena, Term, 1);
    *term = (Term){TERM_OMITTED, .text = take_word_before(parser, ':'), .outputs = 1,
                   .subject = name_term(parser, "x")};
    LIST_PUSH(parser->arena, parser->pattern->terms, term);
    if (isdigit(peek(parser)) || peek(parser) == '-' || peek(parser) == '+') {
        char *end;
        term->kind = TERM_NUMBER;
        term->number = strtod(parser->next, &end);
        parser->next = end;
        if (accept(parser, '['))
            parse_items(parser, term);
        return term;
    }
    bool delegates = accept(parser, '~');
    const char *word = take_name(parser);
    if (accept(parser, '(')) {
        term->kind = delegates ? TERM_STEP : TERM_CALL;
        term->op = op_named(word);
        expect(parser, term->op != OP_UNKNOWN || (delegates && !*word));
        parse_arguments(parser, term);
    } else if (accept(parser, '[')) {
        parse_data(parser, word, term);
    } else if (strcmp(word, "_") != 0) {
        const Term *name = name_term(parser, word);
        expect(parser, name != NULL);
        *term = name ? *name : *term;
    }
    return term;
}

/* A statement that names nothing gives x its next value. */
static void parse_statement(Parser *parser) {
    const char *names[MOST_TERM_OUTPUTS] = {"x"};
    size_t count = 0;
    for (const char *name; count + 1 < MOST_TERM_OUTPUTS && (name = take_word_before(parser, ','));)
        names[count++] = name;
    const char *last = take_word_before(parser, '=');
    if (last)
        names[count] = last;
    Term *term = parse_term(parser);
    term->outputs = count + 1;
    for (size_t output = 0; output <= count; output++)
        LIST_PUSH(parser->arena, parser->bindings, ((NamedTerm){names[output], term, output}));
    /* A literal with a name waits for its first reader. */
    if (!term_is_literal(term) || strcmp(names[0], "x") == 0)
        LIST_PUSH(parser->arena, parser->pattern->statements, term);
    expect(parser, accept(parser, ';'));
}

bool pattern_read(const char *text, Tape *tape, Arena *arena, Pattern *pattern, Status *status) {
    *pattern = (Pattern){0};
    Parser parser = {tape, arena, pattern};
    expand(&parser, text);
    LIST_PUSH(arena, parser.text, '\0');
    parser.next = parser.text.items;
    while (!parser.broken_at && peek(&parser))
        parse_statement(&parser);
    pattern->result = name_term(&parser, "x");
    expect(&parser, pattern->result != NULL);
    return !parser.broken_at ||
           FAIL(status, STATUS_INVALID, "a motif is malformed before \"%.40s\"", parser.broken_at);
}
