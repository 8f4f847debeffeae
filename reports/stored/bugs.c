#include "reports/stored/bugs.h"

#include <glib.h>
#include <string.h>

#include "graph/ops.h"

Harm harm_of(const FindingEntry *entry) {
    Verdict verdict = verdict_named(entry->verdict);
    if (verdict == VERDICT_WRONG && !*entry->corner)
        return HARM_SILENT;
    return verdict <= VERDICT_OVERFLOW  ? HARM_CORNER
           : verdict < VERDICT_REJECTED ? HARM_CRASH
                                        : HARM_REFUSAL;
}

const char *harm_name(Harm harm) {
    static const char *const names[HARMS] = {
        "wrong answers on ordinary values", "wrong answers on corner values",
        "crashes, hangs and illegal accesses", "refusals of valid models"};
    return names[harm];
}

#define ORDER_BY(left, right)                                                                      \
    if ((left) != (right))                                                                         \
    return (left) < (right) ? -1 : 1

static int compare_members(const void *left, const void *right) {
    const FindingEntry *one = *(const FindingEntry *const *)left;
    const FindingEntry *other = *(const FindingEntry *const *)right;
    ORDER_BY(strcmp(entry_bug(one), entry_bug(other)), 0);
    ORDER_BY(!repeats_are_sure(one->diagnosis.repeats),
             !repeats_are_sure(other->diagnosis.repeats));
    ORDER_BY(harm_of(one), harm_of(other));
    ORDER_BY(one->nodes, other->nodes);
    ORDER_BY(one->input_elements, other->input_elements);
    return strcmp(one->id, other->id);
}

static int compare_bugs(const void *left, const void *right) {
    const BugEntry *one = left;
    const BugEntry *other = right;
    ORDER_BY(one->is_known, other->is_known);
    ORDER_BY(harm_of(one->lead), harm_of(other->lead));
    ORDER_BY(other->count, one->count);
    return strcmp(one->name, other->name);
}

/* The lead's own, and the operators through which only the others show the bug. */
static const char *title_of(const FindingEntry *const *members, size_t count, Arena *arena) {
    const size_t most_named = 5;
    const FindingEntry *lead = members[0];
    Strings others = {0};
    for (size_t i = 1; i < count; i++)
        LIST_EACH (op, members[i]->ops)
            if (!strings_contain(&lead->ops, *op) && !strings_contain(&others, op_name_type(*op)) &&
                !op_has(op_named(*op), TRAITS_IDLE))
                LIST_PUSH(arena, others, op_name_type(*op));
    LIST_SORT(others, compare_names);
    const char *title = *lead->title ? lead->title : lead->message;
    size_t named = MIN(others.count, most_named);
    for (size_t i = 0; i < named; i++)
        title = arena_format(arena, "%s%s%s", title,
                             i == 0                 ? " (also with "
                             : i + 1 < others.count ? ", "
                                                    : " or ",
                             others.items[i]);
    return named == 0
               ? title
               : arena_format(arena, "%s%s)", title, named < others.count ? " and others" : "");
}

void summary_group_bugs(Summary *summary, Arena *arena) {
    LIST(const FindingEntry *) sorted = {0};
    LIST_EACH (entry, summary->findings)
        LIST_PUSH(arena, sorted, entry);
    LIST_SORT(sorted, compare_members);
    summary->bugs.count = 0;
    for (size_t first = 0, end = 0; first < sorted.count; first = end) {
        const FindingEntry *lead = sorted.items[first];
        BugEntry bug = {entry_bug(lead), .is_known = true, .members = sorted.items + first,
                        .lead = lead};
        for (; end < sorted.count && strcmp(entry_bug(sorted.items[end]), bug.name) == 0; end++) {
            LIST_PUSH(arena, bug.findings, sorted.items[end]->id);
            bug.count += sorted.items[end]->count;
            bug.is_known &= sorted.items[end]->is_known;
        }
        bug.title = title_of(sorted.items + first, end - first, arena);
        LIST_PUSH(arena, summary->bugs, bug);
    }
    LIST_SORT(summary->bugs, compare_bugs);
}
