/* `opsieve report`, and the closing words of any campaign. */
#include <inttypes.h>

#include "fuzz/campaign/merge.h"
#include "fuzz/cli/commands.h"
#include "reports/stored/fields.h"
#include "reports/text/result.h"

bool read_known_file(const Options *options, Arena *arena, KnownList *known, Status *status) {
    Strings kinds = {0};
    for (const TargetKind *const *kind = target_kinds; *kind; kind++)
        LIST_PUSH(arena, kinds, (*kind)->name);
    return !options->known ||
           known_read(options->known, options->corpus, &kinds, arena, known, status);
}

static void print_findings(const char *folder, const json_t *summary, Arena *arena) {
    FIELD_EACH (entry, summary, "findings") {
        if (field_flag(entry, "known"))
            continue;
        putchar('\n');
        finding_print_entry(stdout, entry,
                            path_join(arena, folder, finding_dir(field_text(entry, "id")).text));
    }
    fputs(summary_new_findings(summary) > 0 ? "\n" : "", stdout);
    FIELD_EACH (entry, summary, "findings") {
        if (!field_flag(entry, "known"))
            continue;
        print_clean(stdout, "known %s, from %" PRIu64 " case%s%s%s", field_text(entry, "id"),
                    field_count(entry, "count"), field_count(entry, "count") == 1 ? "" : "s",
                    *field_text(entry, "comment") ? ": " : "", field_text(entry, "comment"));
        putchar('\n');
    }
    FIELD_EACH (id, summary, "fixed") {
        print_clean(stdout, "fixed %s: its stored case passes", text_of(id));
        putchar('\n');
    }
}

static void print_coverage(const json_t *summary) {
    const json_t *lacks = json_object_get(summary, "lacks");
    const json_t *missing = json_object_get(summary, "never_reached");
    if (field_size(lacks, "operators") + field_size(lacks, "opsets") +
            field_size(lacks, "ir_versions") >
        0)
        printf("the target lacks %zu pairs of operator and type, %zu opsets and %zu IR versions; "
               "%" PRIu64 " cases with them were skipped\n",
               field_size(lacks, "operators"), field_size(lacks, "opsets"),
               field_size(lacks, "ir_versions"), field_count(lacks, "cases_skipped"));
    if (field_count(summary, "cases_steered_from") > 0)
        printf("%" PRIu64 " cases were skipped to steer away from costly findings\n",
               field_count(summary, "cases_steered_from"));
    printf("never reached: %zu types, sizes or attributes of an operator, %zu pairs of operators, "
           "%zu fusions\n",
           field_size(missing, "operators"), field_size(missing, "pairs"),
           field_size(missing, "fusions"));
}

static void print_summary(const Options *options, const json_t *summary) {
    Arena arena = {0};
    Tally tally = summary_tally(summary);
    size_t count = field_size(summary, "findings");
    size_t fresh = summary_new_findings(summary);
    print_findings(options->out, summary, &arena);
    printf("%" PRIu64 " cases in %.1f s: %s\n", tally.cases, field_number(summary, "seconds"),
           tally_text(&tally).text);
    print_coverage(summary);
    printf("%zu finding%s", count, count == 1 ? "" : "s");
    if (options->known)
        printf(": %zu new, %zu known; %zu fixed", fresh, count - fresh,
               field_size(summary, "fixed"));
    print_clean(stdout, "; see %s", path_join(&arena, options->out, "index.html"));
    putchar('\n');
    arena_free(&arena);
}

ExitCode conclude_campaign(const Options *options, json_t *summary) {
    if (options->json)
        print_json_line(stdout, json_incref(summary));
    else
        print_summary(options, summary);
    fflush(stdout);
    FIELD_EACH (note, summary, "notes")
        fprintf(stderr, "opsieve: %s\n", text_of(note));
    FIELD_EACH (error, summary, "errors") {
        print_clean(stderr, "opsieve: %s%s",
                    json_object_get(error, "case")
                        ? phrase("case %" PRIu64 ": ", field_count(error, "case")).text
                        : "",
                    field_text(error, "message"));
        fputc('\n', stderr);
    }
    if (summary_new_findings(summary) > 0)
        return EXIT_FINDING;
    if (field_size(summary, "errors") > 0)
        return EXIT_ERROR;
    return summary_trouble(summary) ? EXIT_TOO_LITTLE_JUDGED : EXIT_CLEAN;
}

ExitCode command_report(const Options *options) {
    Arena arena = {0};
    Status status;
    KnownList known = {0};
    Strings folders = {0};
    bool found = read_known_file(options, &arena, &known, &status);
    LIST_EACH (path, options->arguments)
        found = found && campaigns_find(*path, &arena, &folders, &status);
    json_t *summary = found ? campaigns_merge(&folders, options->out, &known, &status) : NULL;
    ExitCode code = summary ? conclude_campaign(options, summary) : report_failure(&status);
    json_decref(summary);
    arena_free(&arena);
    return code;
}
