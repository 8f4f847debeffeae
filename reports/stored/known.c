#include "reports/stored/known.h"

#include <string.h>
#include <strings.h>

#include "reports/stored/fields.h"

static const char *const state_names[KNOWN_STATES] = {"not seen", "not judged", "fixed",
                                                      "still fails"};

/* "1.26" stands for 1.26.0 and 1.26.1, and not for 1.260. */
static bool version_fits(const char *wanted, const char *version) {
    size_t length = strlen(wanted);
    return strncasecmp(wanted, version, length) == 0 &&
           (version[length] == '\0' || strchr(".-+ ", version[length]));
}

bool known_applies(const KnownEntry *entry, const json_t *target) {
    static const char *const keys[] = {"target", "kind"};
    size_t length = strcspn(entry->target, "@");
    bool is_named = length == 0;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *name = field_text(target, keys[i]);
        is_named |= strlen(name) == length && strncasecmp(name, entry->target, length) == 0;
    }
    return is_named && (!entry->target[length] ||
                        version_fits(entry->target + length + 1, field_text(target, "version")));
}

KnownEntry *known_find(const KnownList *list, const char *id, const json_t *target) {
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

void known_take_states(KnownList *list, const json_t *summary) {
    LIST_EACH (entry, list->entries)
        FIELD_EACH (row, summary, "known") {
            if (strcasecmp(field_text(row, "id"), entry->id) != 0 ||
                strcasecmp(field_text(row, "target"), entry->target) != 0)
                continue;
            for (KnownState state = entry->state; state < KNOWN_STATES; state++)
                if (strcmp(state_names[state], field_text(row, "state")) == 0)
                    entry->state = state;
        }
}

/* In a merge, a finding must be accepted on every target that it came from. */
static const KnownEntry *find_acceptance(const KnownList *list, const json_t *finding) {
    const char *id = field_text(finding, "id");
    FIELD_EACH (target, finding, "also_on")
        if (!known_find(list, id, target))
            return NULL;
    return known_find(list, id, finding);
}

/* `key` lists the other targets that an object is of. */
static bool applies_to_any(const KnownEntry *entry, const json_t *object, const char *key) {
    bool applies = known_applies(entry, object);
    FIELD_EACH (target, object, key)
        applies |= known_applies(entry, target);
    return applies;
}

void known_apply(const KnownList *list, json_t *summary) {
    FIELD_EACH (finding, summary, "findings") {
        const KnownEntry *entry = find_acceptance(list, finding);
        json_object_set_new(finding, "known", json_boolean(entry));
        json_object_del(finding, "comment");
        if (entry && *entry->comment)
            json_object_set_new(finding, "comment", json_text(entry->comment));
    }
    json_t *rows = json_array();
    json_t *fixed = json_array();
    LIST_EACH (entry, list->entries) {
        if (!applies_to_any(entry, summary, "campaigns"))
            continue;
        const json_t *finding = item_with(json_object_get(summary, "findings"), "id", entry->id);
        /* What was found again is not fixed, whatever its stored case does. */
        bool is_found = finding && applies_to_any(entry, finding, "also_on");
        json_array_append_new(
            rows, json_pack("{s:o, s:o, s:o, s:s, s:o?}", "id", json_text(entry->id), "target",
                            json_text(entry->target), "comment", json_text(entry->comment), "state",
                            is_found ? "found" : state_names[entry->state], "case",
                            entry->folder ? json_text(entry->folder) : NULL));
        if (!is_found && entry->state == KNOWN_FIXED)
            json_array_append_new(fixed, json_text(entry->id));
    }
    json_object_set_new(summary, "known", rows);
    json_object_set_new(summary, "fixed", fixed);
}
