#include "gpu/ptx/read/lines.h"

Lines lines_start(Arena *arena) {
    return (Lines){arena, g_hash_table_new(g_int64_hash, g_int64_equal)};
}

void lines_free(Lines *lines) {
    g_hash_table_unref(lines->by_position);
}

static bool is_library(const char *path) {
    static const char *const MARKS[] = {"/usr/include/",    "/bin/../include/", "-linux/include/",
                                        "/include/cccl/",   "/cuda/include/",   "/include/c++/",
                                        "/triton/language/"};
    for (size_t i = 0; i < COUNT_OF(MARKS); i++)
        if (strstr(path, MARKS[i]))
            return true;
    return false;
}

static Location read_position(Lexer *lexer, const Module *module, uint64_t *key) {
    uint64_t file = lexer_count(lexer, UINT32_MAX);
    uint32_t line = (uint32_t)lexer_count(lexer, UINT32_MAX);
    *key = file << 48 ^ lexer_count(lexer, UINT32_MAX) << 32 ^ line;
    const char *path = g_hash_table_lookup(module->files, phrase("%" G_GUINT64_FORMAT, file).text);
    SourceLine place = {path, line};
    return path && line ? (Location){place, place, !is_library(path)} : (Location){0};
}

void lines_read(Lines *lines, Lexer *lexer, const Module *module) {
    uint64_t key;
    Location location = read_position(lexer, module, &key);
    while (lexer_accept(lexer, ",")) {
        if (lexer_accept(lexer, "function_name")) {
            lexer_take(lexer);
            if (token_is(lexer->token, "+"))
                lexer_number(lexer);
            continue;
        }
        lexer_expect(lexer, "inlined_at");
        uint64_t caller_key;
        Location caller = read_position(lexer, module, &caller_key);
        const Location *known = g_hash_table_lookup(lines->by_position, &caller_key);
        caller = known ? *known : caller;
        if (caller.is_users && !location.is_users)
            location = caller;
        else if (caller.is_users)
            location.outermost = caller.outermost;
    }
    g_hash_table_insert(lines->by_position, arena_copy(lines->arena, &key, sizeof key),
                        arena_copy(lines->arena, &location, sizeof location));
    /* Line 0 marks code that was merged from several lines. The last one is the best guess. */
    if (location.line.file) {
        lines->now = location;
        lines->site = 0;
    }
}

static Phrase line_text(SourceLine line) {
    const size_t most_bytes = 80;
    const char *path = line.file;
    while (strlen(path) > most_bytes && strchr(path + 1, '/'))
        path = strchr(path + 1, '/');
    return phrase("%s%s:%u", path == line.file ? "" : "...", path, line.line);
}

Site lines_site(Lines *lines, unsigned ptx_line) {
    const Location *now = &lines->now;
    if (!now->line.file)
        return site_named(phrase(PTX_LINE "%u", ptx_line).text);
    if (!lines->site) {
        /* A helper in another file has many callers, and its own line says little. */
        Phrase text = line_text(now->line);
        if (now->outermost.file != now->line.file)
            text = phrase("%s (inlined at %s)", text.text, line_text(now->outermost).text);
        lines->site = site_named(text.text);
    }
    return lines->site;
}
