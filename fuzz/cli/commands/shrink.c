/* `opsieve shrink`. */
#include "fuzz/shrink/outcome.h"

#include <math.h>

#include "base/clock.h"
#include "fuzz/cli/commands.h"
#include "fuzz/cli/progress.h"
#include "fuzz/shrink/privacy.h"
#include "graph/formats/case_files.h"
#include "reports/bug/bug_report.h"
#include "reports/out_folder.h"
#include "reports/text/rows.h"

static bool write_finding(const char *out, const Shrunk *shrunk, Finding *finding,
                          const Runner *runner, const TargetRecord *target, Status *status) {
    Arena arena = {0};
    const char *draft = out_folder_start_draft(out, &arena, status);
    bool written = draft && shrunk_write(shrunk, finding, runner, target, draft, out, status) &&
                   out_folder_take_draft(out, draft, status);
    Status ignored;
    if (draft)
        folder_remove(draft, &ignored);
    arena_free(&arena);
    return written;
}

static ExitCode shrink_failure(const Options *options, Worker *worker, const Case *subject,
                               const Judgement *failure) {
    Status status;
    if (!out_folder_make(options->out, &status) ||
        !bug_report_check_names(options->out, &worker->record, &status))
        return report_failure(&status);
    double deadline =
        options->limits.seconds > 0 ? clock_seconds() + options->limits.seconds : INFINITY;
    Runner runner = worker_runner(worker);
    ProgressLine line;
    runner.progress = progress_line_start(&line);
    Shrunk shrunk;
    stop_on_signals();
    shrink_case(subject, failure, &runner, deadline, options->memory, &shrunk);
    progress_line_end(&line);
    runner.progress = NULL;
    Finding finding = shrunk_describe(&shrunk);
    Phrase telling = shrunk.subject.model.has_foreign_ops
                         ? phrase("all")
                         : case_telling_values(&shrunk.subject, &shrunk.arena);
    Original original = {!shrunk.is_renamed, *telling.text != '\0', telling.text};
    finding.original = &original;
    bool written =
        write_finding(options->out, &shrunk, &finding, &runner, &worker->record, &status);
    FindingEntry entry = entry_of(&finding, options->out, &worker->record, &shrunk.arena);
    if (written && options->json)
        row_print_finding(stdout, &entry);
    else if (written)
        finding_print(stdout, &entry, options->out);
    if (written && *shrunk.nodes.text)
        fprintf(text_stream(options), "  it came from these nodes of the model: %s\n",
                shrunk.nodes.text);
    arena_free(&shrunk.arena);
    return written ? EXIT_FINDING : report_failure(&status);
}

static ExitCode shrink_path(const Options *options, Arena *arena) {
    Status status;
    const char *path;
    Case subject;
    Worker worker;
    if (!find_one_case(options->arguments.items[0], arena, &path, &status) ||
        !case_load(path, &options->feed, arena, &subject, &status) ||
        !start_target(options, options->targets.items, "", &worker, &status))
        return report_failure(&status);
    Runner runner = worker_runner(&worker);
    note_made_up_inputs(options, path, &subject);
    ProgressLine line;
    runner.progress = progress_line_start(&line);
    Judgement judgement;
    judge_run(&subject, &runner, arena, &judgement);
    progress_line_end(&line);
    Tally tally = {0};
    tally_add(&tally, &judgement);
    ExitCode code = exit_code_for(&tally, options);
    if (!judgement_kept_target(&judgement, &status)) {
        code = report_failure(&status);
    } else if (verdict_is_finding(judgement.verdict)) {
        code = shrink_failure(options, &worker, &subject, &judgement);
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
