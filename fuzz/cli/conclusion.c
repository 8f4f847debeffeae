#include "fuzz/cli/conclusion.h"

#include <inttypes.h>

#include "base/print.h"
#include "reports/stored/bugs.h"
#include "reports/text/result.h"

/* Refusals are many, and their titles say all that there is. */
static void print_new_bugs(const char *folder, const Summary *summary) {
    Harm heading = HARMS;
    LIST_EACH (bug, summary->bugs) {
        if (bug->is_known)
            continue;
        Harm harm = harm_of(bug->lead);
        if (harm != heading)
            printf("\nNew %s:\n%s", harm_name(harm), harm == HARM_REFUSAL ? "\n" : "");
        heading = harm;
        if (harm == HARM_REFUSAL)
            print_clean(stdout, "%s: %s (%s)", bug->name, bug->title, bug->lead->id);
        putchar('\n');
        if (harm != HARM_REFUSAL)
            bug_print(stdout, bug, folder);
    }
    fputs(heading != HARMS ? "\n" : "", stdout);
}

/* A long list of what is known would push what is new off the screen. */
static void print_known_bugs(const Summary *summary) {
    const size_t most_listed = 10;
    size_t known = summary->bugs.count - summary_new_bugs(summary);
    LIST_EACH (bug, summary->bugs) {
        if (!bug->is_known || known > most_listed)
            continue;
        print_clean_line(stdout, "known %s (%s), from %" PRIu64 " case%s: %s", bug->lead->id,
                         bug->name, bug->count, plural(bug->count),
                         *bug->lead->comment ? bug->lead->comment : bug->title);
    }
    LIST_EACH (id, summary->fixed)
        print_clean_line(stdout, "fixed %s: its stored case passes", *id);
}

typedef struct {
    size_t count;
    const char *one;
    const char *several;
} Counted;

/* Starts a line with those that are not 0. Returns false, with nothing printed, if all are. */
static bool print_counts(const char *start, const Counted *items, size_t count) {
    bool any = false;
    for (const Counted *item = items; item < items + count; item++) {
        if (item->count == 0)
            continue;
        printf("%s%zu %s", any ? ", " : start, item->count,
               item->count == 1 ? item->one : item->several);
        any = true;
    }
    return any;
}

static void print_coverage(const Summary *summary) {
    const UnsupportedReport *unsupported = &summary->unsupported;
    const NeverReached *missing = &summary->never_reached;
    const Counted lacking[] = {
        {unsupported->operators.count, "pair of operator and type", "pairs of operator and type"},
        {unsupported->opsets.count, "opset", "opsets"},
        {unsupported->ir_versions.count, "IR version", "IR versions"},
    };
    const Counted unreached[] = {
        {missing->operators.count, "type, size or attribute of an operator",
         "types, sizes or attributes of operators"},
        {missing->pairs.count, "pair of operators", "pairs of operators"},
    };
    if (print_counts("the target lacks ", lacking, COUNT_OF(lacking)))
        printf("; cases skipped for that: %" PRIu64 "\n", unsupported->cases_skipped);
    LIST_EACH (precondition, unsupported->preconditions)
        print_clean_line(stdout, "%s; --like and --require can aim at that", *precondition);
    if (summary->kernels.count > 0)
        printf("%zu different kernels ran on the simulated GPU\n", summary->kernels.count);
    for (size_t i = 0; i < summary->stand_ins.count; i++) {
        print_clean(stdout, "%s%s", i == 0 ? "stand-ins computed " : ", ",
                    summary->stand_ins.items[i]);
        if (i + 1 == summary->stand_ins.count)
            putchar('\n');
    }
    if (summary->cases_steered_from > 0)
        printf("%" PRIu64 " cases were skipped to steer away from costly findings\n",
               summary->cases_steered_from);
    if (print_counts("never reached: ", unreached, COUNT_OF(unreached)))
        putchar('\n');
}

static void print_summary(const Options *options, const Summary *summary) {
    Arena arena = {0};
    Tally tally = summary->tally;
    size_t count = summary->findings.count;
    size_t bugs = summary->bugs.count;
    size_t fresh = summary_new_bugs(summary);
    print_new_bugs(options->out, summary);
    print_known_bugs(summary);
    printf("%" PRIu64 " cases in %.1f s: %s\n", tally.cases, summary->seconds,
           tally_text(&tally).text);
    print_coverage(summary);
    printf("%zu finding%s", count, plural(count));
    if (count > 0)
        printf(" of %zu bug%s", bugs, plural(bugs));
    if (options->known || options->accept)
        printf(": %zu new, %zu known; %zu fixed", fresh, bugs - fresh, summary->fixed.count);
    print_clean_line(stdout, "; see %s", path_join(&arena, options->out, "index.html"));
    arena_free(&arena);
}

static void print_notes(const Strings *notes) {
    LIST_EACH (note, *notes)
        print_clean_line(stderr, "opsieve: %s", *note);
}

ExitCode conclude_campaign(const Options *options, const Summary *summary) {
    if (options->json)
        summary_print_json(stdout, summary);
    else
        print_summary(options, summary);
    fflush(stdout);
    print_notes(&summary->notes);
    print_notes(&summary->known_notes);
    if (*summary->setup.target.gpu && summary->kernels.count == 0)
        fputs("opsieve: no kernel ran on the simulated GPU, so its checks saw nothing\n", stderr);
    LIST_EACH (error, summary->errors)
        print_clean_line(stderr, "opsieve: %s%s",
                         error->number ? phrase("case %" PRIu64 ": ", *error->number).text : "",
                         error->message);
    if (summary_new_bugs(summary) > 0)
        return EXIT_FINDING;
    if (summary->errors.count > 0)
        return EXIT_ERROR;
    return summary_trouble(summary) ? EXIT_TOO_LITTLE_JUDGED : EXIT_CLEAN;
}
