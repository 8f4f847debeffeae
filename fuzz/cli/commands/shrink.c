/* `opsieve shrink`. */
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "fuzz/cli/commands.h"
#include "fuzz/cli/progress.h"
#include "fuzz/shrink/privacy.h"
#include "fuzz/triage/history.h"
#include "fuzz/triage/triage.h"
#include "graph/formats/case_files.h"
#include "reports/bug/bug_report.h"
#include "reports/out_folder.h"
#include "reports/text/rows.h"

typedef struct {
    const Options *options;
    const TargetRecord *target;
    Runner runner;
    double deadline;
} Shrinking;

static bool write_finding(const char *out, const Triaged *triaged, const TargetRecord *target,
                          Status *status) {
    Arena arena = {0};
    const char *draft =
        folder_make(out, status) ? out_folder_start_draft(out, &arena, status) : NULL;
    bool written = draft && triaged_write(triaged, target, draft, out, status);
    written = out_folder_end_draft(out, draft, written, status);
    arena_free(&arena);
    return written;
}

static const Original *what_remains(Triaged *triaged) {
    Shrunk *shrunk = &triaged->shrunk;
    Arena *arena = &triaged->arena;
    Phrase telling = shrunk->subject.model.has_foreign_ops
                         ? phrase("all")
                         : case_telling_values(&shrunk->subject, arena);
    if (triaged->finding.history.count > 0)
        telling = phrase("%s%sthe earlier model", telling.text, *telling.text ? ", " : "");
    Original original = {!shrunk->is_renamed, *telling.text != '\0',
                         arena_format(arena, "%s", telling.text)};
    return arena_copy(arena, &original, sizeof original);
}

/* Only the first finding is the command's result, and goes to --json. */
static bool store(const Shrinking *shrinking, Triaged *triaged, const char *out, Status *status) {
    FILE *stream = text_stream(shrinking->options);
    triaged->finding.original = what_remains(triaged);
    if (!write_finding(out, triaged, shrinking->target, status))
        return false;
    FindingEntry entry = entry_of(&triaged->finding, out, shrinking->target, &triaged->arena);
    bool is_first = out == shrinking->options->out;
    if (is_first && shrinking->options->json) {
        row_print_finding(stdout, &entry);
    } else {
        fputs(is_first ? "" : "\nanother bug was met on the way: ", stream);
        finding_print(stream, &entry, out);
        print_clean_line(stream, "  %s: %s", entry.bug, entry.title);
    }
    if (is_first && *triaged->shrunk.nodes.text)
        fprintf(stream, "  it came from these nodes of the model: %s\n",
                triaged->shrunk.nodes.text);
    return true;
}

static bool store_others(const Shrinking *shrinking, Triaged *first, Status *status) {
    Arena *arena = &first->arena;
    Strings bugs = {0};
    LIST_PUSH(arena, bugs, first->finding.bug);
    bool written = true;
    for (size_t i = 0; written && i < first->shrunk.other_count &&
                       clock_seconds() < shrinking->deadline && !stop_requested();
         i++) {
        const Case *subject = &first->shrunk.others[i].subject;
        Judgement failure;
        judge_run(subject, &shrinking->runner, arena, &failure);
        if (!verdict_is_finding(failure.verdict))
            continue;
        Triaged other;
        triage(subject, &failure, &shrinking->runner, shrinking->deadline, arena->limit, &other);
        const char *bug = arena_format(arena, "%s", other.finding.bug);
        const char *out = arena_format(arena, "%s/also/%s", shrinking->options->out, bug);
        written = strings_contain(&bugs, bug) || other.shrunk.is_cut_short ||
                  other.shrunk.repeats.reproduced == 0 || store(shrinking, &other, out, status);
        LIST_PUSH(arena, bugs, bug);
        triaged_free(&other);
    }
    return written;
}

static ExitCode shrink_failure(const Options *options, const TargetRecord *target, Runner runner,
                               const Case *subject, const Judgement *failure) {
    Status status;
    if (!out_folder_make(options->out, &status) ||
        !bug_report_check_names(options->out, target, &status))
        return report_failure(&status);
    double seconds = options->limits.seconds > 0 ? options->limits.seconds : INFINITY;
    Shrinking shrinking = {options, target, runner, clock_seconds() + seconds};
    ProgressLine line;
    runner.progress = progress_line_start(&line);
    Triaged triaged;
    stop_on_signals();
    triage(subject, failure, &runner, shrinking.deadline, options->memory, &triaged);
    progress_line_end(&line);
    bool written = store(&shrinking, &triaged, options->out, &status) &&
                   store_others(&shrinking, &triaged, &status);
    triaged_free(&triaged);
    return written ? EXIT_FINDING : report_failure(&status);
}

/* A case folder keeps its runs if they are within --val-range, and else gets new ones. */
static bool load_case(const Options *options, const char *path, const Requirements *required,
                      Arena *arena, Case *subject, Status *status) {
    InputOptions others = options->feed;
    others.ranges = (NumberLists){0};
    Requirements ranges = {.ranges = required->ranges};
    bool keeps_runs = ranges.ranges.count > 0 && path_is_folder(path) &&
                      !case_is_bare(path, &others, arena) &&
                      case_load(path, &others, arena, subject, status) &&
                      requirements_set_model(&ranges, &subject->model, status) &&
                      requirements_check(&ranges, subject, status);
    return keeps_runs || case_load(path, &options->feed, arena, subject, status);
}

static bool load_within(const Options *options, const char *path, Requirements *required,
                        Arena *arena, Case *subject, Status *status) {
    if (!aim_read_requirements(&options->aim, arena, required, status) ||
        !load_case(options, path, required, arena, subject, status))
        return false;
    Requirements ranges = {&subject->model, .ranges = required->ranges};
    /* The ranges were then only for the inputs that --inputs left out. */
    if (options->feed.files.count > 0 && !requirements_check(&ranges, subject, status))
        required->ranges = (NumberLists){0};
    if (requirements_set_model(required, &subject->model, status) &&
        requirements_check(required, subject, status))
        return true;
    status->code = STATUS_INVALID;
    return FAIL_IN(status, "%s", path);
}

static ExitCode shrink_path(const Options *options, Arena *arena) {
    Status status;
    const char *path;
    Case subject;
    Requirements required;
    Worker worker;
    if (!find_one_case(options->arguments.items[0], arena, &path, &status) ||
        !load_within(options, path, &required, arena, &subject, &status) ||
        !start_target(options, options->targets.items, "", &worker, &status))
        return report_failure(&status);
    worker.config.required = &required;
    FindingEntry stored;
    Cases history;
    entry_peek(case_folder(path, arena), arena, &stored);
    Runner runner = worker_runner(&worker);
    /* The earlier cases are then in the worker's log, where triage looks for them. */
    if (history_read(case_folder(path, arena), &stored, arena, &history, &status))
        history_run(&runner, history);
    note_made_up_inputs(options, path, &subject);
    ProgressLine line;
    runner.progress = progress_line_start(&line);
    Judgement judgement;
    judge_run(&subject, &runner, arena, &judgement);
    progress_line_end(&line);
    runner.progress = NULL;
    Tally tally = {0};
    tally_add(&tally, &judgement);
    ExitCode code = exit_code_for(&tally, options);
    if (!judgement_kept_target(&judgement, &status)) {
        code = report_failure(&status);
    } else if (verdict_is_finding(judgement.verdict)) {
        code = shrink_failure(options, &worker.record, runner, &subject, &judgement);
    } else {
        if (options->json)
            row_print_result(stdout, path, &(Result){judgement}, NULL, NULL);
        result_print(text_stream(options), path, &(Result){judgement});
        fputs("there is no failure to shrink\n", text_stream(options));
    }
    worker_close(&worker);
    return code;
}

ExitCode command_shrink(const Options *options) {
    Arena arena = {.limit = options->memory};
    ExitCode code = shrink_path(options, &arena);
    arena_free(&arena);
    return code;
}
