/* `opsieve show`. */
#include "fuzz/cli/commands.h"
#include "graph/check/model_check.h"
#include "graph/formats/case_files.h"
#include "reports/html/html.h"
#include "reports/text/case_text.h"
#include "reports/text/rows.h"
#include <string.h>

static void print_finding(const FindingEntry *finding) {
    const char *const lines[][2] = {{"id", finding->id},
                                    {"target", finding->target.name},
                                    {"property", finding->property},
                                    {"message", finding->message}};
    puts("finding");
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        if (!*lines[i][1])
            continue;
        print_clean_line(stdout, "  %s: %s", lines[i][0], lines[i][1]);
    }
}

/* A model with no runs, or with an operator that we lack, still has a graph to show. */
static bool read_to_show(const char *path, const InputOptions *feed, Arena *arena, Case *subject,
                         Status *status) {
    if (input_options_given(feed))
        return case_load(path, feed, arena, subject, status);
    if (case_read(path, arena, subject, status))
        return true;
    bool is_bare = !path_is_folder(path) &&
                   !path_exists(path_join(arena, case_folder(path, arena), "test_data_set_0"));
    Status other;
    *subject = (Case){.lanes.count = FIRST_RUN_LANE};
    if (!case_read_model(path, arena, &subject->model, &other))
        return false;
    return status->code == STATUS_UNSUPPORTED || (is_bare && model_check(&subject->model, &other));
}

static bool print_report(const char *folder, Arena *arena) {
    Status ignored;
    Bytes text;
    if (!file_read(path_join(arena, folder, "report.md"), arena, &text, &ignored))
        return false;
    char *rest = arena_format(arena, "%.*s", (int)text.size, (const char *)text.data);
    for (char *line; (line = strsep(&rest, "\n")) && (rest || *line);)
        print_clean_line(stdout, "%.*s", (int)strcspn(line, "\r"), line);
    return true;
}

static ExitCode show_path(const Options *options, Arena *arena) {
    Status status = {0};
    const char *path;
    Case subject;
    if (!find_one_case(options->arguments.items[0], arena, &path, &status) ||
        !(options->html ? case_load : read_to_show)(path, &options->feed, arena, &subject, &status))
        return report_failure(&status);
    FindingEntry finding;
    bool is_finding = entry_peek(case_folder(path, arena), arena, &finding);
    if (options->html) {
        html_case_page(stdout, case_folder(path, arena), &subject, is_finding ? &finding : NULL,
                       arena);
    } else if (options->json) {
        row_print_case(stdout, path, &subject, arena);
    } else if (!is_finding || !print_report(case_folder(path, arena), arena)) {
        if (case_run_count(&subject) > 0)
            case_print(stdout, &subject, arena);
        else
            model_print(stdout, &subject.model, NULL);
        if (case_run_count(&subject) == 0 && status.code == STATUS_UNSUPPORTED)
            printf("unsupported: %s\n", status.message);
        if (is_finding)
            print_finding(&finding);
    }
    return EXIT_CLEAN;
}

ExitCode command_show(const Options *options) {
    Arena arena = {.limit = options->memory};
    ExitCode code = show_path(options, &arena);
    arena_free(&arena);
    return code;
}
