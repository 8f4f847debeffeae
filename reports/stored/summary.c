#include "reports/stored/summary.h"

#include <stdlib.h>
#include <string.h>

#include "reports/stored/format.h"

Summary summary_new(Arena *arena) {
    Summary summary = {0};
    codec_read(summary_codec, NULL, arena, &summary);
    summary.opsieve = OPSIEVE_VERSION;
    return summary;
}

OperatorRow *summary_operator(Summary *summary, const char *op, Arena *arena) {
    LIST_EACH (row, summary->operators)
        if (strcmp(row->op, op) == 0)
            return row;
    LIST_PUSH(arena, summary->operators, (OperatorRow){op});
    return &summary->operators.items[summary->operators.count - 1];
}

void operator_row_add(OperatorRow *row, NodeCount nodes, Arena *arena) {
    LIST_EACH (own, row->dtypes) {
        if (strcmp(own->dtype, nodes.dtype) != 0)
            continue;
        own->count += nodes.count;
        return;
    }
    LIST_PUSH(arena, row->dtypes, nodes);
}

/* The points stay about evenly spread: each new one drops those that have come to lie too close. */
void progress_add(ProgressPoints *progress, ProgressPoint now, Arena *arena) {
    const double most_points = 200;
    double earlier = 0;
    size_t kept = 0;
    LIST_EACH (point, *progress) {
        if (point->seconds - earlier <= now.seconds / most_points)
            continue;
        earlier = point->seconds;
        progress->items[kept++] = *point;
    }
    progress->count = kept;
    LIST_PUSH(arena, *progress, now);
}

void summary_take_findings(Summary *summary, const FindingEntries *found, Arena *arena) {
    NameMap ids = entries_index(found, arena);
    LIST_EACH (listed, summary->findings)
        if (!entries_find(found, &ids, listed->id))
            LIST_PUSH(arena, summary->notes,
                      arena_format(arena, "the finding %s is no longer listed: its folder was gone",
                                   listed->id));
    summary->findings = *found;
}

size_t summary_new_bugs(const Summary *summary) {
    size_t count = 0;
    LIST_EACH (bug, summary->bugs)
        count += !bug->is_known;
    return count;
}

const char *summary_trouble(const Summary *summary) {
    if (*summary->failure)
        return summary->failure;
    if (summary->errors.count > 0)
        return summary->errors.items[0].message;
    return summary->tally.verdicts[VERDICT_PASS] == 0 && summary->findings.count == 0
               ? "no case passed"
               : NULL;
}

bool summary_exists(const char *folder) {
    Arena arena = {0};
    bool exists = path_exists(path_join(&arena, folder, "summary.json"));
    arena_free(&arena);
    return exists;
}

/* A mixed field is stored as null. */
static void read_mixed(const json_t *object, CampaignSetup *setup, Arena *arena) {
    json_t *fields = codec_write(setup_codec, setup);
    const char *key;
    json_t *value;
    setup->mixed = (Strings){0};
    json_object_foreach (fields, key, value)
        if (json_is_null(json_object_get(object, key)))
            LIST_PUSH(arena, setup->mixed, arena_format(arena, "%s", key));
    json_decref(fields);
}

static json_t *with_mixed(json_t *object, const CampaignSetup *setup) {
    LIST_EACH (key, setup->mixed)
        json_object_set_new(object, *key, json_null());
    return object;
}

bool summary_read(const char *folder, Arena *arena, Summary *summary, Status *status) {
    json_t *root = format_read(path_join(arena, folder, "summary.json"), status);
    if (!root)
        return false;
    bool is_whole = json_is_array(json_object_get(root, "findings")) &&
                    json_is_integer(json_object_get(root, "cases"));
    *summary = (Summary){0};
    codec_read(summary_codec, root, arena, summary);
    read_mixed(root, &summary->setup, arena);
    json_decref(root);
    return is_whole || FAIL(status, STATUS_INVALID,
                            "%s: its summary.json lacks \"cases\" or \"findings\"", folder);
}

bool summary_write(const char *folder, const Summary *summary, Status *status) {
    Arena arena = {0};
    json_t *root = with_mixed(format_write(summary_codec, summary), &summary->setup);
    bool written = json_write_file(path_join(&arena, folder, "summary.json"), root, status);
    json_decref(root);
    arena_free(&arena);
    return written;
}

void summary_print_json(FILE *stream, const Summary *summary) {
    json_print_line(stream, with_mixed(format_write(summary_codec, summary), &summary->setup));
}

void setup_intersect(CampaignSetup *setup, const CampaignSetup *other, Arena *arena) {
    json_t *ours = with_mixed(codec_write(setup_codec, setup), setup);
    json_t *theirs = with_mixed(codec_write(setup_codec, other), other);
    const char *key;
    json_t *value;
    json_object_foreach (ours, key, value)
        if (!json_equal(value, json_object_get(theirs, key)))
            json_object_set_new(ours, key, json_null());
    codec_read(setup_codec, ours, arena, setup);
    read_mixed(ours, setup, arena);
    json_decref(ours);
    json_decref(theirs);
}

static Phrase value_text(const json_t *value) {
    char *text = json_dumps(value, JSON_ENCODE_ANY);
    Phrase result = phrase("%s", text ? text : "not set");
    free(text);
    return result;
}

bool setup_check_same(const CampaignSetup *before, const CampaignSetup *now, Status *status) {
    static const char *const keys[] = {"target", "gpu",  "version", "settings", "inject",
                                       "engine", "seed", "shard",   "generator"};
    json_t *earlier = codec_write(setup_codec, before);
    json_t *later = codec_write(setup_codec, now);
    bool is_same = true;
    for (size_t i = 0; is_same && i < COUNT_OF(keys); i++) {
        const json_t *was = json_object_get(earlier, keys[i]);
        const json_t *is = json_object_get(later, keys[i]);
        is_same =
            was == is || json_equal(was, is) ||
            FAIL(status, STATUS_INVALID,
                 "its \"%s\" was %s and is now %s; use the same flags, or name another folder",
                 keys[i], value_text(was).text, value_text(is).text);
    }
    json_decref(earlier);
    json_decref(later);
    return is_same;
}
