#include "reports/stored/merge.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static void add_number(Numbers *numbers, uint64_t number, Arena *arena) {
    LIST_EACH (own, *numbers)
        if (*own == number)
            return;
    LIST_PUSH(arena, *numbers, number);
}

static void unite(Numbers *numbers, const Numbers *others, Arena *arena) {
    LIST_EACH (number, *others)
        add_number(numbers, *number, arena);
}

static UnsupportedOperator *unsupported_operator(UnsupportedReport *report,
                                                 const UnsupportedOperator *like, Arena *arena) {
    LIST_EACH (own, report->operators)
        if (strcmp(own->op, like->op) == 0 && strcmp(own->dtype, like->dtype) == 0)
            return own;
    LIST_PUSH(arena, report->operators, ((UnsupportedOperator){like->op, like->dtype}));
    return &report->operators.items[report->operators.count - 1];
}

static void add_unsupported(UnsupportedReport *report, const UnsupportedReport *part,
                            Arena *arena) {
    LIST_EACH (row, part->operators)
        unite(&unsupported_operator(report, row, arena)->opsets, &row->opsets, arena);
    unite(&report->opsets, &part->opsets, arena);
    unite(&report->ir_versions, &part->ir_versions, arena);
    report->cases_skipped += part->cases_skipped;
    LIST_EACH (text, part->preconditions)
        if (!strings_contain(&report->preconditions, *text))
            LIST_PUSH(arena, report->preconditions, *text);
}

static Strings intersection(const Strings *texts, const Strings *others, Arena *arena) {
    g_autoptr(GHashTable) set = g_hash_table_new(g_str_hash, g_str_equal);
    LIST_EACH (text, *others)
        g_hash_table_add(set, (char *)*text);
    Strings shared = {0};
    LIST_EACH (text, *texts)
        if (g_hash_table_contains(set, *text))
            LIST_PUSH(arena, shared, *text);
    return shared;
}

void summary_add_error(Summary *summary, ReportedError error, Arena *arena) {
    LIST_EACH (own, summary->errors)
        if (strcmp(own->message, error.message) == 0 &&
            (own->number && error.number ? *own->number == *error.number
                                         : own->number == error.number))
            return;
    LIST_PUSH(arena, summary->errors, error);
}

static void add_launches(Summary *summary, const Summary *part, Arena *arena) {
    g_autoptr(GHashTable) own = g_hash_table_new(g_str_hash, g_str_equal);
    LIST_EACH (row, summary->kernels)
        g_hash_table_insert(own, (char *)row->name, row);
    LIST(KernelRow) added = {0};
    LIST_EACH (row, part->kernels) {
        KernelRow *same = g_hash_table_lookup(own, row->name);
        if (same)
            same->launches += row->launches;
        else
            LIST_PUSH(arena, added, *row);
    }
    LIST_EACH (row, added)
        LIST_PUSH(arena, summary->kernels, *row);
}

/* A campaign that ran no kernel has not seen the code, and says nothing of it. */
static void add_kernels(Summary *summary, const Summary *part, Arena *arena) {
    LIST_EACH (call, part->stand_ins)
        if (!strings_contain(&summary->stand_ins, *call))
            LIST_PUSH(arena, summary->stand_ins, *call);
    if (part->kernels.count == 0)
        return;
    NeverReached *ours = &summary->never_reached;
    const NeverReached *theirs = &part->never_reached;
    const NeverReached *before = summary->kernels.count > 0 ? ours : theirs;
    ours->kernels = intersection(&before->kernels, &theirs->kernels, arena);
    ours->lines = intersection(&before->lines, &theirs->lines, arena);
    add_launches(summary, part, arena);
}

void summary_add_counts(Summary *summary, const Summary *part, Arena *arena) {
    tally_merge(&summary->tally, &part->tally);
    summary->cases_steered_from += part->cases_steered_from;
    time_spent_add(&summary->spent, &part->spent);
    LIST_EACH (error, part->errors)
        summary_add_error(summary, *error, arena);
    LIST_EACH (row, part->operators) {
        OperatorRow *own = summary_operator(summary, row->op, arena);
        LIST_EACH (nodes, row->dtypes)
            operator_row_add(own, *nodes, arena);
    }
    add_unsupported(&summary->unsupported, &part->unsupported, arena);
    /* What was never reached is what no part reached. */
    NeverReached *ours = &summary->never_reached;
    const NeverReached *theirs = &part->never_reached;
    ours->operators = intersection(&ours->operators, &theirs->operators, arena);
    ours->pairs = intersection(&ours->pairs, &theirs->pairs, arena);
    ours->fusions = intersection(&ours->fusions, &theirs->fusions, arena);
    add_kernels(summary, part, arena);
}

/* The cases that had run by some time, between the points that were kept. */
static double cases_after(const Summary *summary, double seconds) {
    double earlier = 0;
    double cases = 0;
    LIST_EACH (point, summary->progress) {
        if (point->seconds > seconds)
            return cases + ((double)point->cases - cases) * (seconds - earlier) /
                               (point->seconds - earlier);
        earlier = point->seconds;
        cases = (double)point->cases;
    }
    return (double)summary->tally.cases;
}

/* The parts are taken to have run side by side. */
static void add_time(Summary *summary, const Summary *part, Arena *arena) {
    const int points = 100;
    double seconds = fmax(summary->seconds, part->seconds);
    ProgressPoints progress = {0};
    for (int i = 1; i <= points; i++) {
        double then = i == points ? seconds : seconds * i / points;
        double cases = cases_after(summary, then) + cases_after(part, then);
        progress_add(&progress, (ProgressPoint){then, (uint64_t)fmax(0, fmin(0x1p62, cases))},
                     arena);
    }
    summary->progress = progress;
    summary->seconds = seconds;
}

void summary_add_part(Summary *summary, const Summary *part, const char *folder, Arena *arena) {
    if (summary->parts.count == 0) {
        summary->setup = part->setup;
        summary->setup.shard = (Shard){0};
        summary->started = part->started;
        summary->state = part->state;
        summary->never_reached = part->never_reached;
    }
    setup_intersect(&summary->setup, &part->setup, arena);
    if (strcmp(part->started, summary->started) < 0)
        summary->started = part->started;
    if (strcmp(part->state, "finished") != 0)
        summary->state = part->state;
    /* A campaign that broke off must not pass for one that found nothing. */
    if (*part->failure)
        summary_add_error(
            summary, (ReportedError){NULL, arena_format(arena, "%s: %s", folder, part->failure)},
            arena);
    add_time(summary, part, arena);
    summary_add_counts(summary, part, arena);
    LIST_EACH (inner, part->parts)
        LIST_PUSH(arena, summary->parts, *inner);
    if (part->parts.count == 0)
        LIST_PUSH(arena, summary->parts,
                  ((MergedPart){part->name, part->setup, part->started, part->state, part->seconds,
                                part->tally.cases, folder}));
}

void summary_note_missing_shards(Summary *summary, Arena *arena) {
    LIST_EACH (part, summary->parts) {
        const CampaignSetup *setup = &part->setup;
        Numbers there = {0};
        LIST_EACH (other, summary->parts)
            if (other->setup.seed == setup->seed && other->setup.shard.count == setup->shard.count)
                add_number(&there, other->setup.shard.index, arena);
        Phrase note = phrase("only %zu of the %" PRIu64 " shards of seed %" PRIu64 " are here",
                             there.count, setup->shard.count, setup->seed);
        if (there.count < setup->shard.count && !strings_contain(&summary->notes, note.text))
            LIST_PUSH(arena, summary->notes, arena_format(arena, "%s", note.text));
    }
}

size_t summary_part_count(const Summary *summary) {
    return summary->parts.count > 0 ? summary->parts.count : 1;
}

/* A copy of a campaign's folder that was resumed apart has the same name, and is not told from it.
 */
static bool has_campaign(const Summary *merged, const char *name) {
    LIST_EACH (part, merged->parts)
        if (*name && strcmp(part->name, name) == 0)
            return true;
    return false;
}

size_t summary_parts_within(const Summary *summary, const Summary *merged) {
    size_t count = has_campaign(merged, summary->name);
    LIST_EACH (part, summary->parts)
        count += has_campaign(merged, part->name);
    return count;
}

static bool is_same_target(const TargetLabel *one, const TargetLabel *other) {
    return strcmp(one->name, other->name) == 0 && strcmp(one->kind, other->kind) == 0 &&
           strcmp(one->version, other->version) == 0;
}

static void add_target(FindingEntry *entry, const TargetLabel *target, Arena *arena) {
    bool is_listed = is_same_target(&entry->target, target);
    LIST_EACH (own, entry->also_on)
        is_listed |= is_same_target(own, target);
    if (!is_listed)
        LIST_PUSH(arena, entry->also_on, *target);
}

void entry_absorb(FindingEntry *entry, const FindingEntry *other, Arena *arena) {
    entry->count += other->count;
    entry->first_case = MIN(entry->first_case, other->first_case);
    entry->found_after = fmin(entry->found_after, other->found_after);
    add_target(entry, &other->target, arena);
    LIST_EACH (target, other->also_on)
        add_target(entry, target, arena);
}
