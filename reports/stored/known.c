#include "reports/stored/known.h"

#include <ctype.h>
#include <glib.h>
#include <string.h>
#include <strings.h>

#include "reports/stored/bugs.h"

static const char *const state_names[KNOWN_STATES] = {"not seen", "not judged", "fixed",
                                                      "still fails"};

/* "1.26" stands for 1.26.0 and 1.26.1, and not for 1.260. */
static bool version_fits(const char *wanted, const char *version) {
    size_t length = strlen(wanted);
    return strncasecmp(wanted, version, length) == 0 &&
           (version[length] == '\0' || strchr(".-+ ", version[length]));
}

/* `wanted` is NAME or NAME@VERSION. */
static bool names_target(const char *wanted, const TargetLabel *target) {
    const char *const names[] = {target->name, target->kind};
    size_t length = strcspn(wanted, "@");
    bool is_named = length == 0;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        is_named |= strlen(names[i]) == length && strncasecmp(names[i], wanted, length) == 0;
    return is_named;
}

/* Tags put a v before the number. */
static const char *bare_version(const char *version) {
    return version +
           (tolower((unsigned char)version[0]) == 'v' && isdigit((unsigned char)version[1]));
}

static bool is_fixed_on(const KnownEntry *entry, const TargetLabel *target) {
    return entry->fixed_in && names_target(entry->fixed_in, target) &&
           strverscmp(target->version, strchr(entry->fixed_in, '@') + 1) >= 0;
}

bool known_applies(const KnownEntry *entry, const TargetLabel *target) {
    const char *version = strchr(entry->target, '@');
    return names_target(entry->target, target) && !is_fixed_on(entry, target) &&
           (!version || version_fits(bare_version(version + 1), bare_version(target->version)));
}

bool known_names(const KnownEntry *entry, const char *id, const char *bug) {
    return id_comes_from(id, entry->id) ||
           (*bug && (strcasecmp(entry->id, bug) == 0 || strcmp(entry->bug, bug) == 0));
}

KnownEntry *known_find(const KnownList *list, const char *id, const char *bug,
                       const TargetLabel *target) {
    KnownEntry *found = NULL;
    LIST_EACH (entry, list->entries)
        if (known_names(entry, id, bug) && known_applies(entry, target) &&
            (!found || strcasecmp(entry->id, id) == 0))
            found = entry;
    return found;
}

#define HEX "[0-9a-f]"

static bool has_form_of_a_name(const char *id) {
    Phrase start = phrase("%.*s", (int)strcspn(id, "-"), id);
    return (verdict_is_finding(verdict_named(start.text)) || g_str_has_prefix(id, BUG_PREFIX)) &&
           name_matches(id, "*-" HEX HEX HEX HEX HEX HEX HEX HEX "?(-+([0-9]))");
}

const char *known_note(const KnownEntry *entry, const TargetLabel *target, bool is_met,
                       Arena *arena) {
    const char *words = NULL;
    if (!entry->names_kind && !names_target(entry->target, target))
        words = arena_format(arena,
                             "it accepts nothing here, since \"%s\" is read as a target's name; "
                             "start a comment with #",
                             entry->target);
    else if (is_met && is_fixed_on(entry, target))
        words = arena_format(arena, "%s was marked as fixed, and has come back", entry->id);
    else if (is_met && !known_applies(entry, target))
        words = arena_format(arena, "it accepts %s only on %s, and this is %s %s", entry->id,
                             entry->target, target->name, target->version);
    else if (!is_met && !entry->folder && !has_form_of_a_name(entry->id))
        words = arena_format(
            arena, "no finding or bug can have the name %s; one ends in 8 hex digits", entry->id);
    return words ? arena_format(arena, "%s, line %zu: %s", entry->file, entry->line, words) : NULL;
}

KnownState known_state_after(Verdict verdict) {
    return verdict == VERDICT_PASS       ? KNOWN_FIXED
           : verdict_is_finding(verdict) ? KNOWN_FAILS
                                         : KNOWN_UNJUDGED;
}

void known_take_states(KnownList *list, const Summary *summary) {
    LIST_EACH (entry, list->entries)
        LIST_EACH (row, summary->known) {
            if (strcasecmp(row->id, entry->id) != 0 || strcasecmp(row->target, entry->target) != 0)
                continue;
            if (*row->bug)
                g_strlcpy(entry->bug, row->bug, sizeof entry->bug);
            for (KnownState state = entry->state; state < KNOWN_STATES; state++)
                if (strcmp(state_names[state], row->state) == 0)
                    entry->state = state;
        }
}

/* In a merge, a finding must be accepted on every target that it came from. `named` is the finding
 * of the same bug whose names count. */
static const KnownEntry *find_acceptance(const KnownList *list, const FindingEntry *named,
                                         const FindingEntry *finding) {
    LIST_EACH (target, finding->also_on)
        if (!known_find(list, named->id, named->bug, target))
            return NULL;
    return known_find(list, named->id, named->bug, &finding->target);
}

/* A listed id accepts its whole bug. */
static void mark_findings(const KnownList *list, Summary *summary) {
    GHashTable *listed = g_hash_table_new(g_str_hash, g_str_equal);
    LIST_EACH (finding, summary->findings) {
        const KnownEntry *entry = find_acceptance(list, finding, finding);
        finding->is_known = entry != NULL;
        finding->comment = entry ? entry->comment : "";
        if (entry)
            g_hash_table_insert(listed, (char *)entry_bug(finding), finding);
    }
    LIST_EACH (finding, summary->findings) {
        const FindingEntry *named = g_hash_table_lookup(listed, entry_bug(finding));
        const KnownEntry *entry =
            named && !finding->is_known ? find_acceptance(list, named, finding) : NULL;
        finding->is_known |= entry != NULL;
        finding->comment = entry ? entry->comment : finding->comment;
    }
    g_hash_table_destroy(listed);
}

static bool applies_to_summary(const KnownEntry *entry, const Summary *summary) {
    bool applies = known_applies(entry, &summary->setup.target);
    LIST_EACH (part, summary->parts)
        applies |= known_applies(entry, &part->setup.target);
    return applies;
}

static bool is_found(const KnownEntry *entry, const Summary *summary) {
    bool applies = false;
    LIST_EACH (finding, summary->findings) {
        if (!known_names(entry, finding->id, finding->bug))
            continue;
        applies |= known_applies(entry, &finding->target);
        LIST_EACH (target, finding->also_on)
            applies |= known_applies(entry, target);
    }
    return applies;
}

static void add_note(const KnownEntry *entry, Summary *summary, Arena *arena) {
    const TargetLabel *target = &summary->setup.target;
    LIST_EACH (part, summary->parts)
        if (names_target(entry->target, &part->setup.target))
            target = &part->setup.target;
    bool is_met = false;
    bool is_accepted = false;
    LIST_EACH (finding, summary->findings) {
        if (!known_names(entry, finding->id, finding->bug))
            continue;
        is_accepted |= finding->is_known;
        is_met = true;
        target = &finding->target;
    }
    const char *note = is_accepted ? NULL : known_note(entry, target, is_met, arena);
    if (note && !strings_contain(&summary->known_notes, note))
        LIST_PUSH(arena, summary->known_notes, note);
}

void known_apply(const KnownList *list, Summary *summary, Arena *arena) {
    mark_findings(list, summary);
    summary_group_bugs(summary, arena);
    summary->known.count = summary->fixed.count = summary->known_notes.count = 0;
    LIST_EACH (entry, list->entries) {
        add_note(entry, summary, arena);
        if (!applies_to_summary(entry, summary))
            continue;
        /* What was found again is not fixed, whatever its stored case does. */
        bool is_there = is_found(entry, summary);
        LIST_PUSH(arena, summary->known,
                  ((KnownRow){entry->id, entry->target, entry->comment,
                              is_there ? "found" : state_names[entry->state],
                              entry->folder ? entry->folder : "",
                              arena_format(arena, "%s", entry->bug)}));
        if (!is_there && entry->state == KNOWN_FIXED)
            LIST_PUSH(arena, summary->fixed, entry->id);
    }
}
