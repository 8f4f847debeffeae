#include "fuzz/campaign/merge.h"

#include <string.h>
#include <sys/stat.h>

#include "fuzz/campaign/rank.h"
#include "fuzz/campaign/store.h"
#include "reports/out_folder.h"
#include "reports/publish.h"
#include "reports/stored/fields.h"
#include "reports/stored/merge.h"

/* Where the best case of a finding lies. */
typedef struct {
    const char *campaign;
    Rank rank;
} Origin;

typedef struct {
    Arena arena;
    json_t *summary;
    json_t *entries;
    LIST(Origin) origins; /* of each entry */
    json_t *errors;
    KnownList *known;
} Merge;

static bool find_below(const char *path, int depth, Arena *arena, Strings *folders,
                       Status *status) {
    const int most_depth = 3;
    Strings names = {0};
    if (summary_exists(path))
        LIST_PUSH(arena, *folders, path);
    else if (depth < most_depth && !folder_list(path, arena, &names, status))
        return false;
    LIST_EACH (name, names) {
        const char *inner = path_join(arena, path, *name);
        if (**name != '.' && path_is_folder(inner) &&
            !find_below(inner, depth + 1, arena, folders, status))
            return false;
    }
    return true;
}

bool campaigns_find(const char *path, Arena *arena, Strings *folders, Status *status) {
    size_t before = folders->count;
    if (strcmp(basename(path), "summary.json") == 0)
        path = path_folder(path, arena);
    if (path_is_folder(path) && !find_below(path, 0, arena, folders, status))
        return false;
    if (folders->count == before)
        LIST_PUSH(arena, *folders, path);
    return true;
}

static bool is_same_folder(const char *first, const char *second) {
    struct stat one;
    struct stat other;
    return stat(first, &one) == 0 && stat(second, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

static void join(Merge *merge, json_t *entry, Origin origin) {
    for (size_t i = 0; i < merge->origins.count; i++) {
        json_t *earlier = json_array_get(merge->entries, i);
        if (strcmp(field_text(earlier, "id"), field_text(entry, "id")) != 0)
            continue;
        bool is_better = rank_is_better(&origin.rank, &merge->origins.items[i].rank);
        finding_absorb(is_better ? entry : earlier, is_better ? earlier : entry);
        if (!is_better)
            return;
        json_array_set(merge->entries, i, entry);
        merge->origins.items[i] = origin;
        return;
    }
    json_array_append(merge->entries, entry);
    LIST_PUSH(&merge->arena, merge->origins, origin);
}

static void note_error(const Merge *merge, const Status *status) {
    json_array_append_new(merge->errors, json_pack("{s:o}", "message", json_text(status->message)));
}

static void add_findings(Merge *merge, const char *folder, const json_t *summary,
                         const json_t *entries) {
    Status status;
    ITEM_EACH (entry, entries) {
        Origin origin = {folder};
        /* A finding whose case is damaged still counts, and any sound case of it is better. */
        if (!rank_read(store_finding_path(folder, field_text(entry, "id"), &merge->arena), entry,
                       &origin.rank, &status))
            note_error(merge, &status);
        join(merge, entry, origin);
    }
    FIELD_EACH (listed, summary, "findings") {
        if (item_with(entries, "id", field_text(listed, "id")))
            continue;
        status_set(&status, STATUS_IO,
                   "%s: its summary lists the finding %s, whose folder is missing", folder,
                   field_text(listed, "id"));
        note_error(merge, &status);
    }
}

static bool add_campaign(Merge *merge, const char *folder, Status *status) {
    json_t *summary = summary_read(folder, status);
    json_t *entries = summary ? store_read_findings(folder, summary, status) : NULL;
    size_t shared = entries ? summary_parts_within(summary, merge->summary) : 0;
    /* A campaign that is named twice counts once. */
    bool is_new = entries && shared == 0;
    bool added =
        entries && (is_new || shared == summary_part_count(summary) ||
                    FAIL(status, STATUS_INVALID,
                         "%s: shares some of its campaigns with a folder named before it", folder));
    if (is_new) {
        add_findings(merge, folder, summary, entries);
        known_take_states(merge->known, summary);
        summary_add_part(merge->summary, summary, folder);
    }
    json_decref(entries);
    json_decref(summary);
    return added;
}

/* An earlier merge may be replaced if this one has all of its campaigns, as when a merge job is
 * run again. */
static bool check_out(const Merge *merge, const char *out, Status *status) {
    Status ignored;
    json_t *earlier = summary_exists(out) ? summary_read(out, &ignored) : NULL;
    bool is_replaced = field_size(earlier, "campaigns") > 0 &&
                       summary_parts_within(earlier, merge->summary) == summary_part_count(earlier);
    json_decref(earlier);
    return is_replaced ? store_recover(out, status) : out_folder_make(out, status);
}

/* The summary comes first, so that a merge that is cut off can be run again. */
static bool write_merged(Merge *merge, const char *out, Status *status) {
    summary_finish_merge(merge->summary, merge->errors);
    json_object_set_new(merge->summary, "findings", json_copy(merge->entries));
    known_apply(merge->known, merge->summary);
    bool written = check_out(merge, out, status) && summary_write(out, merge->summary, status);
    for (size_t i = 0; written && i < merge->origins.count; i++)
        written = store_copy(merge->origins.items[i].campaign, out,
                             field_text(json_array_get(merge->entries, i), "id"), status);
    return written;
}

static bool merge_all(Merge *merge, const Strings *folders, const char *out, Status *status) {
    LIST_EACH (folder, *folders) {
        /* A pattern of the shell may take in the report of the merge before. */
        if (!(summary_exists(out) && is_same_folder(*folder, out)) &&
            !add_campaign(merge, *folder, status))
            note_error(merge, status);
    }
    if (field_size(merge->summary, "campaigns") == 0)
        return false;
    return write_merged(merge, out, status);
}

/* For a campaign that was killed, or whose known findings have changed. It can still be resumed. */
static bool rewrite_in_place(Merge *merge, const char *folder, Status *status) {
    json_decref(merge->summary);
    merge->summary = summary_read(folder, status);
    json_t *entries = merge->summary && store_recover(folder, status)
                          ? store_read_findings(folder, merge->summary, status)
                          : NULL;
    if (!entries)
        return false;
    known_take_states(merge->known, merge->summary);
    json_object_set_new(merge->summary, "findings", entries);
    known_apply(merge->known, merge->summary);
    return summary_write(folder, merge->summary, status);
}

json_t *campaigns_merge(const Strings *folders, const char *out, KnownList *known, Status *status) {
    Merge merge = {
        .summary = summary_new(), .entries = json_array(), .errors = json_array(), .known = known};
    FolderLock lock = {0};
    status_set(status, STATUS_INVALID, "there is no campaign to merge but %s itself", out);
    bool is_in_place = folders->count == 1 && is_same_folder(folders->items[0], out);
    bool done = store_lock(out, &merge.arena, &lock, status) && publish_check_pages(out, status) &&
                (is_in_place ? rewrite_in_place(&merge, out, status)
                             : merge_all(&merge, folders, out, status)) &&
                publish_findings(out, merge.summary, status) &&
                publish_pages(out, merge.summary, status);
    store_unlock(&lock);
    json_decref(merge.entries);
    json_decref(merge.errors);
    arena_free(&merge.arena);
    if (done)
        return merge.summary;
    json_decref(merge.summary);
    return NULL;
}
