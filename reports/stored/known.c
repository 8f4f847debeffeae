#include "reports/stored/known.h"

#include <string.h>
#include <strings.h>

static const char *const state_names[KNOWN_STATES] = {"not seen", "not judged", "fixed",
                                                      "still fails"};

/* "1.26" stands for 1.26.0 and 1.26.1, and not for 1.260. */
static bool version_fits(const char *wanted, const char *version) {
    size_t length = strlen(wanted);
    return strncasecmp(wanted, version, length) == 0 &&
           (version[length] == '\0' || strchr(".-+ ", version[length]));
}

bool known_applies(const KnownEntry *entry, const TargetLabel *target) {
    const char *const names[] = {target->name, target->kind};
    size_t length = strcspn(entry->target, "@");
    bool is_named = length == 0;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        is_named |= strlen(names[i]) == length && strncasecmp(names[i], entry->target, length) == 0;
    return is_named &&
           (!entry->target[length] || version_fits(entry->target + length + 1, target->version));
}

KnownEntry *known_find(const KnownList *list, const char *id, const TargetLabel *target) {
    LIST_EACH (entry, list->entries)
        if (strcasecmp(entry->id, id) == 0 && known_applies(entry, target))
            return entry;
    return NULL;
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
            for (KnownState state = entry->state; state < KNOWN_STATES; state++)
                if (strcmp(state_names[state], row->state) == 0)
                    entry->state = state;
        }
}

/* In a merge, a finding must be accepted on every target that it came from. */
static const KnownEntry *find_acceptance(const KnownList *list, const FindingEntry *finding) {
    LIST_EACH (target, finding->also_on)
        if (!known_find(list, finding->id, target))
            return NULL;
    return known_find(list, finding->id, &finding->target);
}

static bool applies_to_summary(const KnownEntry *entry, const Summary *summary) {
    bool applies = known_applies(entry, &summary->setup.target);
    LIST_EACH (part, summary->parts)
        applies |= known_applies(entry, &part->setup.target);
    return applies;
}

static bool applies_to_finding(const KnownEntry *entry, const FindingEntry *finding) {
    bool applies = known_applies(entry, &finding->target);
    LIST_EACH (target, finding->also_on)
        applies |= known_applies(entry, target);
    return applies;
}

void known_apply(const KnownList *list, Summary *summary, Arena *arena) {
    LIST_EACH (finding, summary->findings) {
        const KnownEntry *entry = find_acceptance(list, finding);
        finding->is_known = entry != NULL;
        finding->comment = entry ? entry->comment : "";
    }
    summary->known.count = summary->fixed.count = 0;
    LIST_EACH (entry, list->entries) {
        if (!applies_to_summary(entry, summary))
            continue;
        const FindingEntry *finding = entries_find(&summary->findings, entry->id);
        /* What was found again is not fixed, whatever its stored case does. */
        bool is_found = finding && applies_to_finding(entry, finding);
        LIST_PUSH(arena, summary->known,
                  ((KnownRow){entry->id, entry->target, entry->comment,
                              is_found ? "found" : state_names[entry->state],
                              entry->folder ? entry->folder : ""}));
        if (!is_found && entry->state == KNOWN_FIXED)
            LIST_PUSH(arena, summary->fixed, entry->id);
    }
}
