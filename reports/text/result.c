#include "reports/text/result.h"

#include <inttypes.h>
#include <string.h>

static void print_explanation(FILE *stream, int indent, const Explanation *explanation) {
    char text[MESSAGE_BYTES];
    explanation_text(explanation, text);
    if (*text)
        fprintf(stream, "%*s%s\n", indent, "", text);
}

/* The C library's frames of an abort say nothing, and the whole stack is in the JSON. */
static void print_stack(FILE *stream, int indent, Strings stack) {
    size_t left = 3;
    LIST_EACH (frame, stack) {
        if (left == 0 || frame_is_of_the_system(*frame))
            continue;
        print_clean_line(stream, "%*sat %s", indent, "", *frame);
        left--;
    }
}

static Phrase repeats_text(Repeats repeats) {
    return repeats_are_sure(repeats) ? phrase("%s", "")
                                     : phrase(", flaky: failed again in %d of %d tries",
                                              repeats.reproduced, repeats.attempts);
}

/* A pass that left nodes out says so first. */
static void print_worth(FILE *stream, const Judgement *judgement) {
    const Pieces *pieces = &judgement->pieces;
    if (pieces->judged < pieces->nodes)
        fprintf(stream, "only in part, with %zu of %zu nodes not judged; ",
                pieces->nodes - pieces->judged, pieces->nodes);
    fprintf(stream, "%" PRId64 " of %" PRId64 " elements tight", judgement->tight,
            judgement->elements);
    if (pieces->nodes > 0)
        fprintf(stream, "; %zu of %zu nodes judged, %zu of them tight", pieces->judged,
                pieces->nodes, pieces->tight);
    if (judgement->whole.spread > 0)
        fprintf(stream, "; as a whole off by %.2g%%, within a scatter of %.2g%%",
                100 * judgement->whole.error, 100 * judgement->whole.spread);
    fputs(*judgement->message ? "; " : "", stream);
}

void layers_print(FILE *stream, const LayerErrors *layers) {
    if (layers->count > 0)
        fprintf(stream, "%12s%9s  %s\n", "", "error", "after");
    LIST_EACH (layer, *layers)
        print_clean_line(stream, "%-12s%8.2g%%  %s (%s)", layer->jumps ? "jump" : "",
                         100 * layer->error, layer->op, layer->name);
}

void result_print(FILE *stream, const char *path, const Result *result) {
    const Judgement *judgement = &result->judgement;
    const Pieces *pieces = &judgement->pieces;
    const int verdict_width = 12;
    print_clean(stream, "%-*s", verdict_width, verdict_name(judgement->verdict));
    /* A message about a file names the case already. */
    if (strncmp(judgement->message, path, strlen(path)) != 0)
        print_clean(stream, "%s: ", path);
    if (*result->runner.text)
        print_clean(stream, "%s: ", result->runner.text);
    if (judgement->verdict == VERDICT_PASS)
        print_worth(stream, judgement);
    if (judgement->property)
        fprintf(stream, "%s: ", judgement->property);
    fprintf(stream, "%s%s\n", judgement->message, repeats_text(result->repeats).text);
    if (*judgement->nodes.text)
        fprintf(stream, "%*sin the nodes: %s\n", verdict_width, "", judgement->nodes.text);
    if (*pieces->unjudged.text)
        fprintf(stream, "%*snot judged: %s\n", verdict_width, "", pieces->unjudged.text);
    if (*pieces->excused.text && judgement->verdict == VERDICT_PASS)
        fprintf(stream,
                "%*sright only if merged with earlier nodes, so nothing after is tight: %s\n",
                verdict_width, "", pieces->excused.text);
    print_explanation(stream, verdict_width, &result->explanation);
    Arena arena = {0};
    print_stack(stream, verdict_width, stack_lines(judgement->trace.stack, &arena));
    arena_free(&arena);
}

void finding_print_command(FILE *stream, const FindingEntry *entry, const char *folder) {
    fputs("opsieve replay", stream);
    print_shell_word(stream, folder);
    print_clean(stream, " %s", entry->target.flags);
}

void finding_print(FILE *stream, const FindingEntry *entry, const char *folder) {
    uint64_t nodes = entry->nodes;
    uint64_t elements = entry->input_elements;
    const char *separator = "";
    print_clean(stream, "%s:", entry->id);
    LIST_EACH (op, entry->ops) {
        print_clean(stream, "%s %s", separator, *op);
        separator = ",";
    }
    fprintf(stream, " (%" PRIu64 " node%s, %" PRIu64 " input element%s", nodes, plural(nodes),
            elements, plural(elements));
    if (entry->count > 1)
        fprintf(stream, ", from %" PRIu64 " cases", entry->count);
    fprintf(stream, "%s)\n", repeats_text(entry->diagnosis.repeats).text);
    print_clean(stream, "  %s%s%s", entry->property, *entry->property ? ": " : "", entry->message);
    fputs(*entry->diagnosis.explanation ? "\n  " : "", stream);
    print_clean(stream, "%s", entry->diagnosis.explanation);
    const Original *original = entry->original;
    if (original) {
        fprintf(stream, "\n  %s original names remain; ", original->has_names ? "the" : "no");
        print_clean(stream, "%s%s",
                    original->has_values
                        ? "original values, or values computed from them, may remain in "
                        : "no original values remain",
                    original->tensors);
    }
    if (entry->history.count > 0)
        fputs(
            "\n  it fails only after an earlier model in the same process, which is stored with it",
            stream);
    fputc('\n', stream);
    print_stack(stream, 2, entry->stack);
    fputs("  ", stream);
    finding_print_command(stream, entry, folder);
    fputc('\n', stream);
}

void bug_print(FILE *stream, const BugEntry *bug, const char *campaign) {
    Arena arena = {0};
    print_clean(stream, "%s: %s", bug->name, bug->title);
    fputs("\n  ", stream);
    finding_print(stream, bug->lead, path_join(&arena, campaign, finding_dir(bug->lead->id).text));
    for (size_t i = 1; i < bug->findings.count; i++)
        print_clean(stream, "%s%s", i == 1 ? "  also found as " : ", ", bug->findings.items[i]);
    fputs(bug->findings.count > 1 ? "\n" : "", stream);
    arena_free(&arena);
}

void result_drop_tensors(Result *result) {
    result->judgement.witness = NULL;
    result->judgement.after = (Bytes){0};
    result->judgement.expected = result->judgement.actual = NULL;
}
