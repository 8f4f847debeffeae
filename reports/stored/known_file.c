/* Reads the file of --known, as people, editors and spreadsheets write it. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/encoding.h"
#include "reports/stored/known.h"
#include <glib.h>

static const char separators[] = " \t,;|";

typedef struct {
    const char *path;
    const char *folder; /* the file's */
    const Strings *kinds;
    Arena *arena;
    KnownList *list;
} Reader;

/* Takes a word, which may be quoted. Returns NULL at the end of the line or at its comment. */
static char *take_word(const Reader *reader, const char **line) {
    const char *start = *line + strspn(*line, separators);
    const char *closing = *start && strchr("\"'`", *start) ? strchr(start + 1, *start) : NULL;
    *line = start;
    if (!*start || start[closing != NULL] == '#')
        return NULL;
    size_t length = closing ? (size_t)(closing - start - 1) : strcspn(start, " \t,;|#");
    *line = closing ? closing + 1 : start + length;
    return arena_format(reader->arena, "%.*s", (int)length, start + (closing != NULL));
}

static const char *trim_comment(const Reader *reader, const char *text) {
    text += strspn(text, separators);
    size_t length = strlen(text);
    while (length > 0 && strchr(separators, text[length - 1]))
        length--;
    size_t quotes = length > 1 && *text == '"' && text[length - 1] == '"';
    size_t lead = quotes + strspn(text + quotes, "# \t");
    return arena_format(reader->arena, "%.*s",
                        lead + quotes < length ? (int)(length - lead - quotes) : 0, text + lead);
}

static bool names_kind(const Reader *reader, const char *word) {
    size_t length = strcspn(word, ":@");
    LIST_EACH (kind, *reader->kinds)
        if (strlen(*kind) == length && strncasecmp(*kind, word, length) == 0)
            return true;
    return false;
}

static bool means_any(const char *word) {
    return !*word || strcmp(word, "*") == 0 || strcmp(word, "-") == 0 ||
           strcasecmp(word, "any") == 0 || strcasecmp(word, "all") == 0;
}

/* The id may be given as its finding's folder, which is then its stored case. */
static bool read_id(const Reader *reader, char *word, KnownEntry *entry, Status *status) {
    size_t length = strlen(word);
    while (length > 0 && strchr(":/", word[length - 1]))
        word[--length] = '\0';
    char *slash = strrchr(word, '/');
    if (slash) {
        const char *beside = *word == '/' ? word : path_join(reader->arena, reader->folder, word);
        const char *folder = path_is_folder(beside) ? beside : word;
        FindingEntry stored;
        entry_peek(folder, reader->arena, &stored);
        entry->folder = path_is_folder(folder) ? folder : NULL;
        g_strlcpy(entry->bug, stored.bug, sizeof entry->bug);
        word = arena_format(reader->arena, "%s", *stored.id ? stored.id : slash + 1);
    }
    entry->id = word;
    if (entry->folder)
        return true;
    for (char *letter = word; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return (finding_id_is_sound(word) && strchr(word, '-')) ||
           FAIL(status, STATUS_INVALID,
                "%.80s is neither a finding's id, such as wrong-clip-3f9a01bc, nor a bug's name or "
                "a case's folder; start a comment with #",
                word);
}

/* Takes a further target, as in "ort,sim", unless the word starts a comment that has no #. */
static char *take_other_target(const Reader *reader, const char **line) {
    const char *rest = *line;
    char *word = take_word(reader, &rest);
    if (!word || !names_kind(reader, word))
        return NULL;
    const char *after = rest;
    const char *next = take_word(reader, &after);
    if (next && !names_kind(reader, next) && *rest == ' ' && **line != ',')
        return NULL;
    *line = rest;
    word[strcspn(word, ":")] = '\0';
    return word;
}

static void add_entries(const Reader *reader, KnownEntry entry, const char *rest) {
    Strings targets = {0};
    LIST_PUSH(reader->arena, targets, entry.target);
    for (char *other; *entry.target && (other = take_other_target(reader, &rest));)
        LIST_PUSH(reader->arena, targets, other);
    entry.comment = trim_comment(reader, rest);
    char name[64];
    char version[64] = "";
    const char *mark = g_strrstr(entry.comment, FIXED_MARK);
    if (mark && sscanf(mark, FIXED_MARK "%63[^]@]@%63[^]]", name, version) > 0 && strchr(mark, '@'))
        entry.fixed_in = arena_format(reader->arena, "%s@%s", name, version);
    LIST_EACH (target, targets) {
        entry.target = *target;
        entry.names_kind = names_kind(reader, *target);
        LIST_PUSH(reader->arena, reader->list->entries, entry);
    }
}

static bool read_line(const Reader *reader, const char *line, size_t number, Status *status) {
    KnownEntry entry = {.target = "", .file = reader->path, .line = number};
    char *word = take_word(reader, &line);
    if (word && (strcmp(word, "-") == 0 || strcmp(word, "*") == 0))
        word = take_word(reader, &line);
    /* A spreadsheet has a row of headings, and rows of empty cells. */
    if (!word || !*word || strcasecmp(word, "id") == 0)
        return true;
    if (!read_id(reader, word, &entry, status))
        return false;
    const char *rest = line + strspn(line, " ");
    bool cell_is_empty =
        *rest && strchr(",;\t|", *rest) && rest[1 + strspn(rest + 1, " ")] == *rest;
    char *target = take_word(reader, &line);
    const char *after = line;
    if (target && strncasecmp(target, "target=", strlen("target=")) == 0) {
        entry.target = target + strlen("target=");
    } else if (target && names_kind(reader, target)) {
        /* The path of a library differs from machine to machine. */
        target[strcspn(target, ":")] = '\0';
        entry.target = target;
    } else if (target && !means_any(target)) {
        bool has_more = take_word(reader, &after) != NULL;
        /* A worker's own name could be any word, so what follows it must show where it ends. */
        if (cell_is_empty)
            line = rest;
        else if (!has_more || strchr(",;\t|", *line))
            entry.target = target;
        else
            return FAIL(status, STATUS_INVALID,
                        "%.80s is not a target; write ID [TARGET] [# comment]", target);
    }
    add_entries(reader, entry, line);
    return true;
}

/* Deep enough for NIGHT/findings/ID, and no deeper, since the file may lie in a home folder. */
static void find_stored(const Reader *reader, const char *folder, int depth) {
    const int most_depth = 3;
    Arena scratch = {0};
    FindingEntry stored;
    bool is_finding = entry_peek(folder, &scratch, &stored);
    KnownMatches matches = is_finding ? known_matches(reader->list, stored.id, stored.bug, &scratch)
                                      : (KnownMatches){0};
    LIST_EACH (match, matches) {
        KnownEntry *entry = *match;
        if (entry->folder ||
            (strcasecmp(entry->id, stored.id) != 0 && strcasecmp(entry->id, stored.bug) != 0))
            continue;
        entry->folder = arena_format(reader->arena, "%s", folder);
        g_strlcpy(entry->bug, stored.bug, sizeof entry->bug);
    }
    Strings names = {0};
    Status ignored;
    if (!is_finding && depth < most_depth)
        folder_list(folder, &scratch, &names, &ignored);
    LIST_EACH (name, names) {
        const char *inner = path_join(&scratch, folder, *name);
        if (!name_is_clutter(*name) && path_is_folder(inner))
            find_stored(reader, inner, depth + 1);
    }
    arena_free(&scratch);
}

/* What cannot be seen means nothing. Files that were joined have a mark at each one's start. */
static char **split_lines(const char *text) {
    static const char *const swaps[][2] = {
        {"\r\n", "\n"}, {BYTE_ORDER_MARK, ""}, {"\u200b", ""}, {"\u00a0", " "}, {"\x1a", ""}};
    g_autoptr(GString) plain = g_string_new(text);
    for (size_t i = 0; i < COUNT_OF(swaps); i++)
        g_string_replace(plain, swaps[i][0], swaps[i][1], 0);
    return g_strsplit_set(plain->str, "\r\n", -1);
}

char **known_lines(const char *path, const char **line_end, Status *status) {
    Arena arena = {0};
    Bytes bytes;
    bool is_read = file_read(path, &arena, &bytes, status);
    char *text = is_read ? text_decode(bytes, status) : NULL;
    arena_free(&arena);
    if (!text) {
        if (is_read)
            status_prefix(status, "%s", path);
        return NULL;
    }
    *line_end = strstr(text, "\r\n") ? "\r\n" : "\n";
    char **lines = split_lines(text);
    g_free(text);
    return lines;
}

bool known_read(const char *path, const char *corpus, const Strings *kinds, Arena *arena,
                KnownList *list, Status *status) {
    Reader reader = {path, path_folder(path, arena), kinds, arena, list};
    g_auto(GStrv) lines = known_lines(path, &(const char *){NULL}, status);
    if (!lines)
        return false;
    for (size_t i = 0; lines[i]; i++)
        if (!read_line(&reader, lines[i], i + 1, status))
            return FAIL_IN(status, "%s, line %zu", path, i + 1);
    if (list->entries.count == 0)
        return true;
    known_index(list, arena);
    find_stored(&reader, reader.folder, 0);
    if (corpus)
        find_stored(&reader, corpus, 0);
    known_index(list, arena);
    return true;
}
