#include "reports/stored/known.h"

#include <ctype.h>
#include <glib.h>
#include <stdlib.h>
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

static int compare_known_names(const void *left, const void *right) {
    return strcasecmp(((const KnownName *)left)->name, ((const KnownName *)right)->name);
}

void known_index(KnownList *list, Arena *arena) {
    list->names = (__typeof__(list->names)){0};
    for (size_t i = 0; i < list->entries.count; i++) {
        const KnownEntry *entry = &list->entries.items[i];
        LIST_PUSH(arena, list->names, ((KnownName){entry->id, i}));
        if (*entry->bug)
            LIST_PUSH(arena, list->names, ((KnownName){arena_format(arena, "%s", entry->bug), i}));
    }
    LIST_SORT(list->names, compare_known_names);
}

static int compare_addresses(const void *left, const void *right) {
    const KnownEntry *one = *(KnownEntry *const *)left;
    const KnownEntry *other = *(KnownEntry *const *)right;
    return (one > other) - (one < other);
}

KnownMatches known_matches(const KnownList *list, const char *id, const char *bug, Arena *arena) {
    const char *dash = strrchr(id, '-');
    const char *const keys[] = {id, arena_format(arena, "%.*s", dash ? (int)(dash - id) : 0, id),
                                bug};
    const KnownName *first = list->names.items;
    KnownMatches matches = {0};
    for (size_t i = 0; first && i < COUNT_OF(keys); i++) {
        KnownName key = {keys[i]};
        const KnownName *name =
            bsearch(&key, first, list->names.count, sizeof key, compare_known_names);
        while (name && name > first && compare_known_names(name - 1, &key) == 0)
            name--;
        for (; name && name < first + list->names.count && compare_known_names(name, &key) == 0;
             name++)
            if (known_names(&list->entries.items[name->position], id, bug))
                LIST_PUSH(arena, matches, &list->entries.items[name->position]);
    }
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): its items are pointers */
    LIST_SORT(matches, compare_addresses);
    return matches;
}

KnownEntry *known_find(const KnownList *list, const char *id, const char *bug,
                       const TargetLabel *target) {
    Arena arena = {0};
    KnownMatches matches = known_matches(list, id, bug, &arena);
    KnownEntry *found = NULL;
    LIST_EACH (entry, matches)
        if (known_applies(*entry, target) && (!found || strcasecmp((*entry)->id, id) == 0))
            found = *entry;
    arena_free(&arena);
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
    Arena arena = {0};
    LIST_EACH (row, summary->known) {
        KnownMatches matches = known_matches(list, row->id, "", &arena);
        LIST_EACH (match, matches) {
            KnownEntry *entry = *match;
            if (strcasecmp(row->id, entry->id) != 0 || strcasecmp(row->target, entry->target) != 0)
                continue;
            if (*row->bug)
                g_strlcpy(entry->bug, row->bug, sizeof entry->bug);
            for (KnownState state = entry->state; state < KNOWN_STATES; state++)
                if (strcmp(state_names[state], row->state) == 0)
                    entry->state = state;
        }
    }
    arena_free(&arena);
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

/* What the findings that an entry names say of it. */
typedef struct {
    const TargetLabel *target; /* of the last; NULL if there is none */
    bool is_accepted;
    bool is_found; /* on a target that the entry is for */
} Meeting;

static Meeting *meet_findings(const KnownList *list, const Summary *summary, Arena *arena) {
    Meeting *meetings = ARENA_NEW(arena, Meeting, list->entries.count);
    LIST_EACH (finding, summary->findings) {
        KnownMatches matches = known_matches(list, finding->id, finding->bug, arena);
        LIST_EACH (entry, matches) {
            Meeting *meeting = &meetings[*entry - list->entries.items];
            meeting->target = &finding->target;
            meeting->is_accepted |= finding->is_known;
            meeting->is_found |= known_applies(*entry, &finding->target);
            LIST_EACH (target, finding->also_on)
                meeting->is_found |= known_applies(*entry, target);
        }
    }
    return meetings;
}

/* A line that names several targets has an entry for each, one after the other. */
static void add_note(const KnownEntry *entry, const Meeting *meeting, Summary *summary,
                     Arena *arena) {
    const TargetLabel *target = &summary->setup.target;
    LIST_EACH (part, summary->parts)
        if (names_target(entry->target, &part->setup.target))
            target = &part->setup.target;
    const char *note = meeting->is_accepted
                           ? NULL
                           : known_note(entry, meeting->target ? meeting->target : target,
                                        meeting->target != NULL, arena);
    Strings *notes = &summary->known_notes;
    if (note && (notes->count == 0 || strcmp(notes->items[notes->count - 1], note) != 0))
        LIST_PUSH(arena, *notes, note);
}

void known_apply(const KnownList *list, Summary *summary, Arena *arena) {
    /* A campaign may have learnt the bugs of stored cases since. */
    KnownList current = *list;
    known_index(&current, arena);
    mark_findings(&current, summary);
    summary_group_bugs(summary, arena);
    summary->known.count = summary->fixed.count = summary->known_notes.count = 0;
    const Meeting *meetings = meet_findings(&current, summary, arena);
    LIST_EACH (entry, list->entries) {
        const Meeting *meeting = &meetings[entry - list->entries.items];
        add_note(entry, meeting, summary, arena);
        if (!applies_to_summary(entry, summary))
            continue;
        /* What was found again is not fixed, whatever its stored case does. */
        bool is_there = meeting->is_found;
        LIST_PUSH(arena, summary->known,
                  ((KnownRow){entry->id, entry->target, entry->comment,
                              is_there ? "found" : state_names[entry->state],
                              entry->folder ? entry->folder : "",
                              arena_format(arena, "%s", entry->bug)}));
        if (!is_there && entry->state == KNOWN_FIXED)
            LIST_PUSH(arena, summary->fixed, entry->id);
    }
}
