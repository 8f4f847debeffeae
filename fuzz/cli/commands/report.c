/* `opsieve report`, and the closing words of any campaign. */
#include <inttypes.h>

#include "fuzz/campaign/folder/merge.h"
#include "fuzz/cli/commands.h"
#include "fuzz/targets/registry.h"
#include "reports/text/result.h"

bool read_known_file(const Options *options, Arena *arena, KnownList *known, Status *status) {
    Strings kinds = {0};
    for (const TargetKind *const *kind = target_kinds; *kind; kind++)
        LIST_PUSH(arena, kinds, (*kind)->name);
    return !options->known ||
           known_read(options->known, options->corpus, &kinds, arena, known, status);
}

static void print_findings(const char *folder, const Summary *summary, Arena *arena) {
    LIST_EACH (entry, summary->findings) {
        if (entry->is_known)
            continue;
        putchar('\n');
        finding_print(stdout, entry, path_join(arena, folder, finding_dir(entry->id).text));
    }
    fputs(summary_new_findings(summary) > 0 ? "\n" : "", stdout);
    LIST_EACH (entry, summary->findings) {
        if (!entry->is_known)
            continue;
        print_clean(stdout, "known %s, from %" PRIu64 " case%s%s%s", entry->id, entry->count,
                    entry->count == 1 ? "" : "s", *entry->comment ? ": " : "", entry->comment);
        putchar('\n');
    }
    LIST_EACH (id, summary->fixed) {
        print_clean(stdout, "fixed %s: its stored case passes", *id);
        putchar('\n');
    }
}

static void print_coverage(const Summary *summary) {
    const UnsupportedReport *unsupported = &summary->unsupported;
    const NeverReached *missing = &summary->never_reached;
    if (unsupported->operators.count + unsupported->opsets.count + unsupported->ir_versions.count >
        0)
        printf("the target lacks %zu pairs of operator and type, %zu opsets and %zu IR versions; "
               "%" PRIu64 " cases with them were skipped\n",
               unsupported->operators.count, unsupported->opsets.count,
               unsupported->ir_versions.count, unsupported->cases_skipped);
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
    printf("never reached: %zu types, sizes or attributes of an operator, %zu pairs of operators, "
           "%zu fusions\n",
           missing->operators.count, missing->pairs.count, missing->fusions.count);
}

static void print_summary(const Options *options, const Summary *summary) {
    Arena arena = {0};
    Tally tally = summary->tally;
    size_t count = summary->findings.count;
    size_t fresh = summary_new_findings(summary);
    print_findings(options->out, summary, &arena);
    printf("%" PRIu64 " cases in %.1f s: %s\n", tally.cases, summary->seconds,
           tally_text(&tally).text);
    print_coverage(summary);
    printf("%zu finding%s", count, count == 1 ? "" : "s");
    if (options->known)
        printf(": %zu new, %zu known; %zu fixed", fresh, count - fresh, summary->fixed.count);
    print_clean(stdout, "; see %s", path_join(&arena, options->out, "index.html"));
    putchar('\n');
    arena_free(&arena);
}

ExitCode conclude_campaign(const Options *options, const Summary *summary) {
    if (options->json)
        summary_print_json(stdout, summary);
    else
        print_summary(options, summary);
    fflush(stdout);
    LIST_EACH (note, summary->notes) {
        print_clean(stderr, "opsieve: %s", *note);
        fputc('\n', stderr);
    }
    if (*summary->setup.target.gpu && summary->kernels.count == 0)
        fputs("opsieve: no kernel ran on the simulated GPU, so its checks saw nothing\n", stderr);
    LIST_EACH (error, summary->errors) {
        print_clean(stderr, "opsieve: %s%s",
                    error->number ? phrase("case %" PRIu64 ": ", *error->number).text : "",
                    error->message);
        fputc('\n', stderr);
    }
    if (summary_new_findings(summary) > 0)
        return EXIT_FINDING;
    if (summary->errors.count > 0)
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
    Summary summary;
    ExitCode code =
        found && campaigns_merge(&folders, options->out, &known, &arena, &summary, &status)
            ? conclude_campaign(options, &summary)
            : report_failure(&status);
    arena_free(&arena);
    return code;
}
