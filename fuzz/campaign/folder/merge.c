#include "fuzz/campaign/folder/merge.h"

#include <string.h>
#include <sys/stat.h>

#include "fuzz/campaign/folder/rank.h"
#include "fuzz/campaign/folder/store.h"
#include "fuzz/triage/id.h"
#include "reports/out_folder.h"
#include "reports/publish.h"
#include "reports/stored/merge.h"

/* Where the best case of a finding lies. */
typedef struct {
    const char *campaign;
    const char *id; /* there */
    Rank rank;
} Origin;

typedef struct {
    Arena *arena;
    Summary *summary;
    LIST(Origin) origins; /* of each of the summary's findings */
    NameMap ids;          /* likewise */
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
        if (!name_is_clutter(*name) && path_is_folder(inner) &&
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

/* Which cause of an id came first differs from campaign to campaign, so they are numbered anew. */
static FindingEntry *find_or_number(const Merge *merge, FindingEntry *entry) {
    FindingEntry *same = NULL;
    Phrase id;
    for (int number = 1;; number++) {
        id = id_numbered(entry->id, number);
        FindingEntry *taken = entries_find(&merge->summary->findings, &merge->ids, id.text);
        if (!taken)
            break;
        if (names_are_of_one_finding(names_of(taken), names_of(entry)) &&
            (!same || strcmp(taken->bug, entry->bug) == 0))
            same = taken;
    }
    entry->id = same ? same->id : arena_format(merge->arena, "%s", id.text);
    entry->dir = arena_format(merge->arena, "%s", finding_dir(entry->id).text);
    return same;
}

static void join(Merge *merge, FindingEntry entry, Origin origin) {
    FindingEntries *entries = &merge->summary->findings;
    FindingEntry *earlier = find_or_number(merge, &entry);
    size_t place = earlier ? (size_t)(earlier - entries->items) : entries->count;
    if (!earlier || place >= merge->origins.count) {
        name_map_add(&merge->ids, entry.id, (ValueId)entries->count);
        LIST_PUSH(merge->arena, *entries, entry);
        LIST_PUSH(merge->arena, merge->origins, origin);
        return;
    }
    Origin *best = &merge->origins.items[place];
    if (!rank_is_better(&origin.rank, &best->rank)) {
        entry_absorb(earlier, &entry, merge->arena);
        return;
    }
    entry_absorb(&entry, earlier, merge->arena);
    *earlier = entry;
    *best = origin;
}

static void note_error(const Merge *merge, const Status *status) {
    const char *message = arena_format(merge->arena, "%s", status->message);
    summary_add_error(merge->summary, (ReportedError){NULL, message}, merge->arena);
}

static void add_findings(Merge *merge, const char *folder, const Summary *part,
                         const FindingEntries *found) {
    Status status;
    LIST_EACH (entry, *found) {
        Origin origin = {folder, entry->id};
        /* A finding whose case is damaged still counts, and any sound case of it is better. */
        if (!rank_read(store_finding_path(folder, entry->id, merge->arena), entry, &origin.rank,
                       &status))
            note_error(merge, &status);
        join(merge, *entry, origin);
    }
    NameMap ids = entries_index(found, merge->arena);
    LIST_EACH (listed, part->findings) {
        if (entries_find(found, &ids, listed->id))
            continue;
        status_set(&status, STATUS_IO,
                   "%s: its summary lists the finding %s, whose folder is missing", folder,
                   listed->id);
        note_error(merge, &status);
    }
}

static bool add_campaign(Merge *merge, const char *folder, Status *status) {
    Summary part;
    FindingEntries found;
    if (!summary_read(folder, merge->arena, &part, status) ||
        !store_read_findings(folder, &part, merge->arena, &found, status))
        return false;
    size_t shared = summary_parts_within(&part, merge->summary);
    /* A campaign that is named twice counts once. */
    if (shared > 0)
        return shared == summary_part_count(&part) ||
               FAIL(status, STATUS_INVALID,
                    "%s: shares some of its campaigns with a folder named before it", folder);
    add_findings(merge, folder, &part, &found);
    known_take_states(merge->known, &part);
    summary_add_part(merge->summary, &part, folder, merge->arena);
    return true;
}

/* An earlier merge may be replaced if this one has all of its campaigns, as when a merge job is
 * run again. */
static bool check_out(const Merge *merge, const char *out, Status *status) {
    Status ignored;
    Summary earlier;
    bool is_replaced = summary_exists(out) && summary_read(out, merge->arena, &earlier, &ignored) &&
                       earlier.parts.count > 0 &&
                       summary_parts_within(&earlier, merge->summary) == earlier.parts.count;
    return is_replaced ? store_recover(out, status) : out_folder_make(out, status);
}

/* The summary comes first, so that a merge that is cut off can be run again. */
static bool write_merged(Merge *merge, const char *out, Status *status) {
    Summary *summary = merge->summary;
    summary_note_missing_shards(summary, merge->arena);
    known_apply(merge->known, summary, merge->arena);
    bool written = check_out(merge, out, status) && summary_write(out, summary, status);
    for (size_t i = 0; written && i < merge->origins.count; i++)
        written = store_copy(merge->origins.items[i].campaign, merge->origins.items[i].id, out,
                             summary->findings.items[i].id, status);
    return written;
}

static bool merge_all(Merge *merge, const Strings *folders, const char *out, Status *status) {
    LIST_EACH (folder, *folders) {
        /* A pattern of the shell may take in the report of the merge before. */
        if (!(summary_exists(out) && is_same_folder(*folder, out)) &&
            !add_campaign(merge, *folder, status))
            note_error(merge, status);
    }
    return merge->summary->parts.count > 0 && write_merged(merge, out, status);
}

/* For a campaign that was killed, or whose known findings have changed. It can still be resumed. */
static bool rewrite_in_place(Merge *merge, const char *folder, Status *status) {
    Summary *summary = merge->summary;
    FindingEntries found;
    if (!summary_read(folder, merge->arena, summary, status) || !store_recover(folder, status) ||
        !store_read_findings(folder, summary, merge->arena, &found, status))
        return false;
    known_take_states(merge->known, summary);
    summary_take_findings(summary, &found, merge->arena);
    known_apply(merge->known, summary, merge->arena);
    return summary_write(folder, summary, status);
}

bool campaigns_merge(const Strings *folders, const char *out, KnownList *known, Arena *arena,
                     Summary *summary, Status *status) {
    Merge merge = {arena, summary, .ids = name_map_new(arena, 0), known};
    FolderLock lock = {0};
    *summary = summary_new(arena);
    status_set(status, STATUS_INVALID, "there is no campaign to merge but %s itself", out);
    bool is_in_place = folders->count == 1 && is_same_folder(folders->items[0], out);
    bool done = store_lock(out, arena, &lock, status) && publish_check_pages(out, status) &&
                (is_in_place ? rewrite_in_place(&merge, out, status)
                             : merge_all(&merge, folders, out, status)) &&
                publish_findings(out, summary, status) && publish_pages(out, summary, status);
    store_unlock(&lock);
    return done;
}
