/* `opsieve show`. */
#include "fuzz/cli/commands.h"
#include "graph/formats/case_files.h"
#include "graph/model_check.h"
#include "reports/text/case_text.h"
#include "reports/text/result.h"
#include <string.h>

static void print_finding(const json_t *finding) {
    static const char *const keys[] = {"id", "target", "property", "message"};
    puts("finding");
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *text = json_string_value(json_object_get(finding, keys[i]));
        if (!text)
            continue;
        print_clean(stdout, "  %s: %s", keys[i], text);
        putchar('\n');
    }
}

/* A model with no runs, or with an operator that we lack, still has a graph to show. */
static bool read_to_show(const char *path, const FeedWishes *feed, Arena *arena, Case *subject,
                         Status *status) {
    if (feed_is_wished(feed))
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
    for (char *line; (line = strsep(&rest, "\n")) && (rest || *line);) {
        print_clean(stdout, "%.*s", (int)strcspn(line, "\r"), line);
        putchar('\n');
    }
    return true;
}

static ExitCode show_path(const Options *options, Arena *arena) {
    Status status = {0};
    const char *path;
    Case subject;
    if (!find_one_case(options->arguments.items[0], arena, &path, &status) ||
        !read_to_show(path, &options->feed, arena, &subject, &status))
        return report_failure(&status);
    json_t *finding = finding_read_json(case_folder(path, arena));
    if (options->json) {
        json_t *description = json_pack("{s:o, s:O?}", "case", json_text(path), "finding", finding);
        json_object_update_new(description, case_description_json(&subject, arena));
        print_json_line(stdout, description);
    } else if (!finding || !print_report(case_folder(path, arena), arena)) {
        if (case_run_count(&subject) > 0)
            case_print(stdout, &subject, arena);
        else
            model_print(stdout, &subject.model, NULL);
        if (case_run_count(&subject) == 0 && status.code == STATUS_UNSUPPORTED)
            printf("unsupported: %s\n", status.message);
        if (finding)
            print_finding(finding);
    }
    json_decref(finding);
    return EXIT_CLEAN;
}

ExitCode command_show(const Options *options) {
    Arena arena = {.limit = options->memory};
    ExitCode code = show_path(options, &arena);
    arena_free(&arena);
    return code;
}
