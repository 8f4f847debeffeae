#include "gpu/ptx/read/outline.h"

#include "gpu/ptx/read/declaration.h"

static void skip_parentheses(Lexer *lexer) {
    for (size_t depth = lexer_accept(lexer, "("); depth > 0;) {
        Token token = lexer_take(lexer);
        depth += (size_t)(token_is(token, "(") - token_is(token, ")"));
        if (token.kind == TOKEN_END)
            depth = lexer_fail(lexer, "a ( is never closed");
    }
}

static void read_function(Lexer *lexer, Module *module, bool is_kernel) {
    if (lexer_accept(lexer, ".attribute"))
        skip_parentheses(lexer);
    Lexer header = *lexer;
    skip_parentheses(lexer);
    Token name = lexer_name(lexer);
    Symbol *symbol = symbol_add(module, name);
    if (!symbol->function) {
        Function function = {
            module, arena_format(&module->arena, "%.*s", (int)name.length, name.text), is_kernel};
        symbol->function = arena_copy(&module->arena, &function, sizeof function);
        g_hash_table_add(module->functions, symbol->function);
    }
    while (lexer->token.kind != TOKEN_END && !token_is(lexer->token, "{")) {
        if (lexer_accept(lexer, ".pragma"))
            lexer_skip_statement(lexer);
        else if (token_is(lexer_take(lexer), ";"))
            return;
    }
    lexer_skip_braces(lexer);
    symbol->function->header = header.token.text;
    symbol->function->header_line = header.line;
    if (symbol->function->is_kernel && !symbol->kernel) {
        symbol->kernel = arena_copy(&module->arena, &(Kernel){symbol->function}, sizeof(Kernel));
        LIST_PUSH(&module->arena, module->kernels, symbol->kernel);
    }
}

static void read_shared(Lexer *lexer, Module *module) {
    Declaration declaration = declaration_start(lexer);
    do {
        declaration_read_name(lexer, &declaration);
        Symbol *symbol = symbol_add(module, declaration.name);
        uint32_t bytes = 0;
        declaration_place(lexer, &declaration, &bytes, MOST_SHARED_BYTES);
        symbol->space = SPACE_SHARED;
        symbol->array = declaration.is_unsized ? (SharedArray){DYNAMIC_WINDOW, 0, 1}
                                               : (SharedArray){0, bytes, declaration.alignment};
    } while (lexer_accept(lexer, ","));
    lexer_expect(lexer, ";");
}

/* A path is given from the working folder if it lies within that. */
static void read_file(Lexer *lexer, Module *module) {
    uint64_t number = lexer_count(lexer, UINT32_MAX);
    if (lexer->token.kind != TOKEN_STRING || lexer->token.length < 2) {
        lexer_fail_expecting(lexer, "a path");
        return;
    }
    Token quoted = lexer_take(lexer);
    char *given = g_strcompress(
        arena_format(&module->arena, "%.*s ", (int)quoted.length - 2, quoted.text + 1));
    char *folder = g_get_current_dir();
    char *path = g_canonicalize_filename(given, folder);
    size_t length = strlen(folder);
    bool is_within = g_str_has_prefix(path, folder) && path[length] == '/';
    g_hash_table_insert(module->files, arena_format(&module->arena, "%" G_GUINT64_FORMAT, number),
                        (void *)lasting_name(g_strchomp(is_within ? path + length + 1 : path)));
    g_free(given);
    g_free(folder);
    g_free(path);
    while (lexer_accept(lexer, ","))
        lexer_take(lexer);
}

static void read_target(Lexer *lexer, Module *module) {
    do {
        Token name = lexer_name(lexer);
        if (g_str_has_prefix(name.text, "sm_"))
            module->architecture = (unsigned)g_ascii_strtoull(name.text + 3, NULL, 10);
    } while (lexer_accept(lexer, ","));
}

static void read_alias(Lexer *lexer, Module *module) {
    Symbol *alias = symbol_add(module, lexer_name(lexer));
    lexer_expect(lexer, ",");
    alias->function = symbol_add(module, lexer_name(lexer))->function;
    lexer_expect(lexer, ";");
}

static void read_directive(Lexer *lexer, Module *module) {
    bool is_extern = lexer_accept(lexer, ".extern");
    while (lexer_accept(lexer, ".visible") || lexer_accept(lexer, ".weak") ||
           lexer_accept(lexer, ".common"))
        continue;
    if (lexer_accept(lexer, ".entry")) {
        read_function(lexer, module, true);
    } else if (lexer_accept(lexer, ".func")) {
        read_function(lexer, module, false);
    } else if (lexer_accept(lexer, ".global") || lexer_accept(lexer, ".const")) {
        variables_read(lexer, module, is_extern);
    } else if (lexer_accept(lexer, ".shared")) {
        read_shared(lexer, module);
    } else if (lexer_accept(lexer, ".file")) {
        read_file(lexer, module);
    } else if (lexer_accept(lexer, ".target")) {
        read_target(lexer, module);
    } else if (lexer_accept(lexer, ".alias")) {
        read_alias(lexer, module);
    } else if (lexer_accept(lexer, ".address_size")) {
        if (!lexer_accept(lexer, "64"))
            lexer_fail(lexer, "only addresses of 64 bits are simulated");
    } else if (lexer_accept(lexer, ".section")) {
        lexer_take(lexer);
        lexer_skip_braces(lexer);
    } else if (lexer_accept(lexer, ".pragma") || lexer_accept(lexer, ".tex")) {
        lexer_skip_statement(lexer);
    } else if (!lexer_accept(lexer, ";")) {
        lexer_fail_expecting(lexer, "a directive");
    }
}

bool outline_read(Module *module, Status *status) {
    Lexer lexer = lexer_start(module->text, 1, status);
    lexer_expect(&lexer, ".version");
    lexer_number(&lexer);
    while (lexer.token.kind != TOKEN_END)
        read_directive(&lexer, module);
    return !lexer.has_failed;
}
