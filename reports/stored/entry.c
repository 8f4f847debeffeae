#include "reports/stored/entry.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "graph/ops.h"
#include "reports/stored/format.h"

Diagnosis diagnosis_of(const Explanation *explanation, Repeats repeats, Arena *arena) {
    char *text = arena_take(arena, MESSAGE_BYTES);
    explanation_text(explanation, text);
    VariantOutcomes *variants = repeats.attempts > 0 ? ARENA_NEW(arena, VariantOutcomes, 1) : NULL;
    for (Variant variant = 0; variants && variant < VARIANT_COUNT; variant++)
        if (explanation->passes[variant] || explanation->fails[variant])
            LIST_PUSH(arena, *variants,
                      ((VariantOutcome){variant_name(variant),
                                        explanation->passes[variant] ? "passes" : "fails"}));
    return (Diagnosis){text, variants, explanation->optimizer, repeats};
}

Strings stack_lines(const char *stack, Arena *arena) {
    Strings lines = {0};
    for (const char *end; (end = strchr(stack, '\n')); stack = end + 1)
        LIST_PUSH(arena, lines, arena_format(arena, "%.*s", (int)(end - stack), stack));
    return lines;
}

FindingEntry entry_of(const Finding *finding, const char *dir, const TargetRecord *target,
                      Arena *arena) {
    FindingEntry entry = {
        .id = finding->id,
        .bug = finding->bug,
        .title = finding->title,
        .dir = dir,
        .corner = corner_name(finding->corner),
        .verdict = verdict_name(finding->verdict),
        .property = finding->property ? finding->property : "",
        .nodes = finding->nodes,
        .input_elements = (uint64_t)finding->input_elements,
        .count = 1,
        .first_case = finding->first_case,
        .found_after = finding->found_after,
        .message = finding->message,
        .site = finding->site,
        .diagnosis = diagnosis_of(&finding->explanation, finding->repeats, arena),
        .original = finding->original,
        .target = target_label(target, arena),
        .comment = "",
    };
    for (size_t i = 0; i < finding->op_count; i++)
        LIST_PUSH(arena, entry.ops, op_schema(finding->ops[i])->name);
    entry.stack = stack_lines(finding->stack, arena);
    for (size_t i = 0; i < finding->history.count; i++)
        LIST_PUSH(arena, entry.history, arena_format(arena, EARLIER_FOLDER, i));
    return entry;
}

bool entry_write(const char *folder, const FindingEntry *entry, Status *status) {
    Arena arena = {0};
    json_t *root = format_write(finding_codec, entry);
    bool written = json_write_file(path_join(&arena, folder, "finding.json"), root, status);
    json_decref(root);
    arena_free(&arena);
    return written;
}

/* Takes over `root`, which may be NULL. */
static bool decode(json_t *root, Arena *arena, FindingEntry *entry) {
    bool is_there = root != NULL;
    codec_read(finding_codec, root, arena, entry);
    json_decref(root);
    return is_there;
}

bool entry_read(const char *folder, Arena *arena, FindingEntry *entry, Status *status) {
    const char *path = path_join(arena, folder, "finding.json");
    return decode(format_read(path, status), arena, entry) &&
           (finding_id_is_sound(entry->id) ||
            FAIL(status, STATUS_INVALID, "%s: has no \"id\" of small letters, digits and hyphens",
                 path));
}

bool entry_peek(const char *folder, Arena *arena, FindingEntry *entry) {
    Status ignored;
    return decode(format_parse(path_join(arena, folder, "finding.json"), &ignored), arena, entry);
}

NameMap entries_index(const FindingEntries *entries, Arena *arena) {
    NameMap ids = name_map_new(arena, entries->count);
    for (size_t i = 0; i < entries->count; i++)
        name_map_add(&ids, entries->items[i].id, (ValueId)i);
    return ids;
}

FindingEntry *entries_find(const FindingEntries *entries, const NameMap *ids, const char *id) {
    ValueId position = name_map_find(ids, id);
    return position == NO_VALUE ? NULL : &entries->items[position];
}

const char *entry_bug(const FindingEntry *entry) {
    return *entry->bug ? entry->bug : entry->id;
}

bool id_comes_from(const char *id, const char *first) {
    size_t length = strlen(first);
    return strncasecmp(id, first, length) == 0 &&
           (!id[length] || name_matches(id + length, "-[1-9]?([0-9])?([0-9])"));
}

Phrase finding_dir(const char *id) {
    return phrase("findings/%s", id);
}

bool finding_id_is_sound(const char *id) {
    return isalpha((unsigned char)*id) && strlen(id) < FINDING_ID_BYTES &&
           id[strspn(id, "abcdefghijklmnopqrstuvwxyz0123456789-")] == '\0';
}
