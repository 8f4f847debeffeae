#include "gpu/ptx/read/names.h"

#include <xxhash.h>

#include "gpu/ptx/read/declaration.h"

enum { MOST_LIST_ITEMS = 1024 };

typedef struct {
    Token text;
    unsigned scope;
    bool is_range; /* `%r<4>` does not declare `%r` */
    Name name;
} Entry;

static guint hash_entry(const void *entry) {
    const Entry *own = entry;
    return (guint)XXH3_64bits_withSeed(own->text.text, own->text.length, own->scope);
}

static gboolean is_same_entry(const void *one, const void *other) {
    const Entry *first = one;
    const Entry *second = other;
    return first->scope == second->scope && first->is_range == second->is_range &&
           first->text.length == second->text.length &&
           memcmp(first->text.text, second->text.text, first->text.length) == 0;
}

Names names_start(Decoder *decoder) {
    Names names = {decoder, g_hash_table_new(hash_entry, is_same_entry)};
    LIST_PUSH(decoder->scratch, names.outer_scopes, 0);
    return names;
}

void names_free(Names *names) {
    g_hash_table_unref(names->table);
}

void names_enter_scope(Names *names) {
    LIST_PUSH(names->decoder->scratch, names->outer_scopes, names->decoder->scope);
    names->decoder->scope = (unsigned)names->outer_scopes.count - 1;
}

void names_leave_scope(Names *names) {
    names->decoder->scope = names->outer_scopes.items[names->decoder->scope];
}

static Name *add_entry(const Names *names, Entry entry) {
    Entry *kept = arena_copy(names->decoder->scratch, &entry, sizeof entry);
    g_hash_table_add(names->table, kept);
    return &kept->name;
}

void names_declare(Names *names, Token text, Name name) {
    add_entry(names, (Entry){text, names->decoder->scope, name.range > 0, name});
}

static Name *find_in_range(const Names *names, Token text, unsigned scope) {
    const unsigned most_digits = 10;
    Entry key = {text, scope, true};
    while (key.text.length > 1 && g_ascii_isdigit(text.text[key.text.length - 1]) &&
           text.length - key.text.length < most_digits) {
        key.text.length--;
        const Entry *range = g_hash_table_lookup(names->table, &key);
        if (range && g_ascii_strtoull(text.text + key.text.length, NULL, 10) < range->name.range)
            return add_entry(names, (Entry){text, scope, false, range->name});
    }
    return NULL;
}

Name *names_find(const Names *names, Token text, unsigned scope) {
    for (;; scope = names->outer_scopes.items[scope]) {
        Entry *entry = g_hash_table_lookup(names->table, &(Entry){text, scope});
        Name *name = entry ? &entry->name : find_in_range(names, text, scope);
        if (name || scope == 0)
            return name;
    }
}

static Operand shared_operand(Decoder *decoder, SharedArray *array) {
    Module *module = decoder->function->module;
    if (array->window == 0) {
        if (!require(decoder, FIRST_MODULE_WINDOW + module->shared_windows < SHARED_WINDOWS))
            return (Operand){0};
        array->window = FIRST_MODULE_WINDOW + module->shared_windows++;
    }
    decoder_note_shared(decoder, *array);
    return (Operand){OPERAND_VARIABLE, .space = SPACE_SHARED,
                     .offset = window_start(array->window, SHARED_WINDOW_BITS)};
}

static Operand meaning_of(const Names *names, Token text) {
    Decoder *decoder = names->decoder;
    if (token_is(text, "_"))
        return (Operand){OPERAND_SINK};
    if (token_is(text, "%reserved_smem_offset_1"))
        return shared_operand(decoder, &(SharedArray){RESERVED_WINDOW, RESERVED_SHARED_BYTES, 16});
    Name *name = names_find(names, text, decoder->scope);
    if (name && name->meaning.kind == OPERAND_REGISTER && !name->meaning.slot)
        name->meaning.slot = new_register(decoder, name->meaning.type);
    if (name && name->meaning.space == SPACE_SHARED)
        return shared_operand(decoder, &name->array);
    if (name)
        return name->meaning;
    Symbol *symbol = symbol_find(decoder->function->module, text);
    if (symbol && symbol->function)
        return (Operand){OPERAND_FUNCTION, .function = symbol->function};
    if (symbol && symbol->region)
        return (Operand){OPERAND_VARIABLE, .space = SPACE_GLOBAL,
                         .offset = (uintptr_t)symbol->region->start};
    return symbol && symbol->space == SPACE_SHARED ? shared_operand(decoder, &symbol->array)
                                                   : (Operand){OPERAND_NAME};
}

static Operand read_single(const Names *names, Lexer *lexer) {
    if (lexer_sees_number(lexer))
        return (Operand){OPERAND_NUMBER, .number = lexer_number(lexer)};
    bool is_negated = lexer_accept(lexer, "!");
    Token text = lexer_name(lexer);
    Operand operand = meaning_of(names, text);
    operand.name = text;
    operand.is_negated = is_negated;
    if (token_is(lexer->token, "+") || token_is(lexer->token, "-"))
        operand.offset += lexer_number(lexer).bits;
    return operand;
}

static Operand read_list(const Names *names, Lexer *lexer, const char *closing) {
    LIST(Operand) items = {0};
    while (!lexer_accept(lexer, closing) && (items.count == 0 || lexer_expect(lexer, ","))) {
        LIST_PUSH(names->decoder->scratch, items, read_single(names, lexer));
        if (items.count > MOST_LIST_ITEMS)
            lexer_fail(lexer, "a list has more than %d items", MOST_LIST_ITEMS);
    }
    return (Operand){OPERAND_LIST, .items = items.items, .count = items.count};
}

static Operand read_address(const Names *names, Lexer *lexer) {
    Operand address = read_single(names, lexer);
    address.is_address = true;
    /* Only a texture or a tensor has more, and none is simulated. */
    while (lexer->token.kind != TOKEN_END && !token_is(lexer->token, "]")) {
        require(names->decoder, false);
        lexer_take(lexer);
    }
    lexer_expect(lexer, "]");
    return address;
}

Operand operand_read(Names *names, Lexer *lexer) {
    if (lexer_accept(lexer, "["))
        return read_address(names, lexer);
    if (strcmp(names->decoder->now.name, "call") == 0 && lexer_accept(lexer, "("))
        return read_list(names, lexer, ")");
    Operand first =
        lexer_accept(lexer, "{") ? read_list(names, lexer, "}") : read_single(names, lexer);
    if (!lexer_accept(lexer, "|"))
        return first;
    Operand both[] = {first, read_single(names, lexer)};
    return (Operand){OPERAND_PAIR, .items = arena_copy(names->decoder->scratch, both, sizeof both),
                     .count = 2};
}
