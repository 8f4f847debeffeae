#include "fuzz/campaign/folder/accept.h"

#include <glib.h>
#include <string.h>

#include "fuzz/campaign/folder/store.h"

/* Of a merge of several targets or versions, no one mark would be true. */
static bool is_newly_fixed(const KnownEntry *entry, const Summary *summary) {
    const CampaignSetup *setup = &summary->setup;
    return entry->state == KNOWN_FIXED && strings_contain(&summary->fixed, entry->id) &&
           *setup->target.name && !strings_contain(&setup->mixed, "version") &&
           known_applies(entry, &setup->target);
}

static bool print_old_line(FILE *stream, const char *path, const char *line, size_t number,
                           const KnownList *known, const Summary *summary) {
    const TargetLabel *target = &summary->setup.target;
    fputs(line, stream);
    LIST_EACH (entry, known->entries) {
        if (entry->line != number || strcmp(entry->file, path) != 0 ||
            !is_newly_fixed(entry, summary))
            continue;
        print_clean(stream, " %s" FIXED_MARK "%s@%s]", strchr(line, '#') ? "" : "# ", target->name,
                    target->version);
        return true;
    }
    return false;
}

static void add_kind(Strings *kinds, const TargetLabel *target, Arena *arena) {
    if (!strings_contain(kinds, target->kind))
        LIST_PUSH(arena, *kinds, target->kind);
}

static void print_new_line(FILE *stream, const BugEntry *bug, const char *stored, Arena *arena) {
    Strings kinds = {0};
    for (size_t i = 0; i < bug->findings.count; i++) {
        const FindingEntry *entry = bug->members[i];
        add_kind(&kinds, &entry->target, arena);
        LIST_EACH (target, entry->also_on)
            add_kind(&kinds, target, arena);
    }
    print_clean(stream, "%-44s ", bug->name);
    LIST_EACH (kind, kinds)
        print_clean(stream, "%s%s", kind == kinds.items ? "" : ",", *kind);
    print_clean(stream, "  # %s; case: %s", bug->title, stored);
}

static const char *cases_folder(const char *path, Arena *arena) {
    const char *ending = strrchr(basename(path), '.');
    size_t stem = ending && ending != basename(path) ? (size_t)(ending - path) : strlen(path);
    return arena_format(arena, "%.*s-cases", (int)stem, path);
}

bool accept_bugs(const char *path, const KnownList *known, const char *folder,
                 const Summary *summary, Arena *arena, Accepted *accepted, Status *status) {
    const char *line_end = "\n";
    char **lines =
        path_exists(path) ? known_lines(path, &line_end, status) : g_strsplit("", "\n", 0);
    if (!lines)
        return false;
    *accepted = (Accepted){.cases = cases_folder(path, arena)};
    Capture text;
    FILE *stream = capture_start(&text);
    for (size_t i = 0; lines[i] && (*lines[i] || lines[i + 1]); i++) {
        accepted->marked += print_old_line(stream, path, lines[i], i + 1, known, summary);
        fputs(line_end, stream);
    }
    g_strfreev(lines);
    bool is_copied = true;
    LIST_EACH (bug, summary->bugs) {
        if (bug->is_known || !is_copied)
            continue;
        const char *stored = path_join(arena, accepted->cases, bug->name);
        is_copied = finding_id_is_sound(bug->name)
                        ? store_export(folder, bug->lead->id, stored, status)
                        : FAIL(status, STATUS_INVALID, "%s: the finding %s has a broken \"bug\"",
                               folder, bug->lead->id);
        print_new_line(stream, bug, path_join(arena, basename(accepted->cases), bug->name), arena);
        fputs(line_end, stream);
        accepted->added++;
    }
    if (is_copied && (accepted->added + accepted->marked > 0 || !path_exists(path)))
        return folder_make(path_folder(path, arena), status) && capture_write(&text, path, status);
    capture_end(&text, arena);
    return is_copied;
}
