#include "gpu/ptx/read/declaration.h"

#include "gpu/ptx/lanes/reals.h"

enum { MOST_ALIGNMENT = 1 << 16, MOST_VARIABLES = 1 << 16 };

Declaration declaration_start(Lexer *lexer) {
    Declaration declaration = {.vector = 1};
    bool is_pointer = false;
    while (lexer->token.kind == TOKEN_DIRECTIVE) {
        Token word = lexer_take(lexer);
        Type type = type_named(word.text + 1, word.length - 1);
        is_pointer |= token_is(word, ".ptr");
        if (type) {
            declaration.type = type;
        } else if (token_is(word, ".v2") || token_is(word, ".v4")) {
            declaration.vector = (unsigned)(word.text[2] - '0');
        } else if (token_is(word, ".align")) {
            /* After `.ptr`, it is of what is pointed at. */
            uint32_t alignment = (uint32_t)lexer_count(lexer, MOST_ALIGNMENT);
            declaration.alignment = is_pointer ? declaration.alignment : alignment;
        } else if (token_is(word, ".attribute")) {
            while (lexer->token.kind != TOKEN_END && !token_is(lexer_take(lexer), ")"))
                continue;
        }
    }
    if (declaration.alignment == 0)
        declaration.alignment = MAX(1, type_bytes(declaration.type) * declaration.vector);
    return declaration;
}

void declaration_read_name(Lexer *lexer, Declaration *declaration) {
    declaration->name = lexer_name(lexer);
    declaration->bytes = (uint64_t)type_bytes(declaration->type) * declaration->vector;
    declaration->range = 0;
    declaration->is_unsized = false;
    if (lexer_accept(lexer, "<")) {
        declaration->range = lexer_count(lexer, UINT32_MAX);
        lexer_expect(lexer, ">");
    }
    while (lexer_accept(lexer, "[")) {
        declaration->is_unsized |= token_is(lexer->token, "]");
        if (!token_is(lexer->token, "]"))
            declaration->bytes *=
                lexer_count(lexer, MOST_VARIABLE_BYTES / MAX(1, declaration->bytes));
        lexer_expect(lexer, "]");
    }
}

uint32_t declaration_place(Lexer *lexer, const Declaration *declaration, uint32_t *used,
                           uint32_t most) {
    uint32_t alignment = declaration->alignment;
    uint32_t offset = (*used + alignment - 1) / alignment * alignment;
    if (offset + declaration->bytes > most)
        return lexer_fail(lexer, "the variables of one kind have more than %u bytes", most);
    *used = offset + (uint32_t)declaration->bytes;
    return offset;
}

uint64_t number_as(Number number, Type type) {
    if (number.kind == NUMBER_F64 && type_bytes(type) == 4)
        return bits_of_float((float)double_of(number.bits));
    if (number.kind == NUMBER_F32 && type == TYPE_F64)
        return bits_of_double(float_of((uint32_t)number.bits));
    if (number.kind == NUMBER_INTEGER && type == TYPE_PRED)
        return number.bits ? UINT32_MAX : 0;
    return number.bits;
}

Symbol *symbol_find(const Module *module, Token name) {
    char *text = g_strndup(name.text, name.length);
    Symbol *symbol = g_hash_table_lookup(module->symbols, text);
    g_free(text);
    return symbol;
}

Symbol *symbol_add(Module *module, Token name) {
    Symbol *symbol = symbol_find(module, name);
    if (!symbol) {
        symbol = ARENA_NEW(&module->arena, Symbol, 1);
        g_hash_table_insert(module->symbols,
                            arena_format(&module->arena, "%.*s", (int)name.length, name.text),
                            symbol);
    }
    return symbol;
}

/* `name`, `generic(name)`, or either with an offset. What is not defined here is null. */
static uint64_t read_address(Lexer *lexer, Module *module) {
    bool is_wrapped = lexer_accept(lexer, "generic") && lexer_expect(lexer, "(");
    const Symbol *symbol = symbol_find(module, lexer_name(lexer));
    if (is_wrapped)
        lexer_expect(lexer, ")");
    uint64_t offset = token_is(lexer->token, "+") ? lexer_number(lexer).bits : 0;
    if (symbol && symbol->function) {
        LIST_PUSH(&module->arena, module->tabled, symbol->function);
        return (uintptr_t)symbol->function;
    }
    return symbol && symbol->region ? (uintptr_t)symbol->region->start + offset : 0;
}

static uint64_t read_element(Lexer *lexer, Module *module, Type type) {
    if (!lexer_sees_number(lexer))
        return read_address(lexer, module);
    uint64_t value = number_as(lexer_number(lexer), type);
    /* `0xff00(name)` is that byte of an address. */
    if (value && lexer_accept(lexer, "(")) {
        uint64_t whole =
            lexer_sees_number(lexer) ? lexer_number(lexer).bits : read_address(lexer, module);
        value = (whole & value) >> __builtin_ctzll(value);
        lexer_expect(lexer, ")");
    }
    return value;
}

/* Returns the bytes that it gives. With no region, it only counts them. */
static size_t read_initializer(Lexer *lexer, Module *module, Type type, const Region *region) {
    size_t bytes = 0;
    size_t depth = 0;
    do {
        while (lexer_accept(lexer, "{"))
            depth++;
        __uint128_t element = token_is(lexer->token, "}") ? 0 : read_element(lexer, module, type);
        if (region && bytes + type_bytes(type) > region->bytes)
            lexer_fail(lexer, "a variable has too many initial values");
        else if (region)
            memcpy(region->start + bytes, &element, type_bytes(type));
        bytes += type_bytes(type);
        while (depth > 0 && lexer_accept(lexer, "}"))
            depth--;
    } while (depth > 0 && lexer_expect(lexer, ","));
    return bytes;
}

static void read_variable(Lexer *lexer, Module *module, Declaration *declaration, bool is_extern) {
    declaration_read_name(lexer, declaration);
    Symbol *symbol = symbol_add(module, declaration->name);
    bool has_values = lexer_accept(lexer, "=");
    if (has_values && declaration->is_unsized) {
        Lexer ahead = *lexer;
        declaration->bytes = read_initializer(&ahead, module, declaration->type, NULL);
    }
    if (!symbol->region && !(is_extern && declaration->is_unsized) && !lexer->has_failed) {
        symbol->space = SPACE_GLOBAL;
        symbol->region = module->variables.count < MOST_VARIABLES
                             ? region_allocate(MEMORY_VARIABLE, declaration->bytes)
                             : NULL;
        if (symbol->region)
            LIST_PUSH(&module->arena, module->variables, symbol->region);
        else
            lexer_fail(lexer, "there is no room for another variable; the most is %d",
                       MOST_VARIABLES);
    }
    if (has_values)
        read_initializer(lexer, module, declaration->type, symbol->region);
}

void variables_read(Lexer *lexer, Module *module, bool is_extern) {
    Declaration declaration = declaration_start(lexer);
    if (declaration.type == TYPE_NONE) {
        lexer_skip_statement(lexer);
        return;
    }
    do
        read_variable(lexer, module, &declaration, is_extern);
    while (lexer_accept(lexer, ","));
    lexer_expect(lexer, ";");
}
