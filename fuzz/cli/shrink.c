/* `opsieve shrink`. */
#include "fuzz/shrink/outcome.h"

#include <math.h>

#include "fuzz/cli/commands.h"
#include "fuzz/clock.h"
#include "graph/case_files.h"
#include "reports/result.h"

static ExitCode shrink_failure(const Options *options, Worker *worker, const Case *subject,
                               const Judgement *failure) {
    Status status;
    if (!folder_make_for_results(options->out, &status))
        return report_failure(&status);
    double deadline =
        options->limits.seconds > 0 ? clock_seconds() + options->limits.seconds : INFINITY;
    Runner runner = worker_runner(worker);
    Shrunk shrunk;
    stop_on_signals();
    shrink_case(subject, failure, &runner, deadline, options->memory, &shrunk);
    Finding finding = shrunk_describe(&shrunk);
    bool written = shrunk_write(&shrunk, &finding, &runner, &worker->record, options->out,
                                options->out, &status);
    arena_free(&shrunk.arena);
    if (!written)
        return report_failure(&status);
    if (options->json)
        print_json_line(stdout, finding_file_json(&finding, options->out, &worker->record));
    else
        finding_print(stdout, &finding, options->out, &worker->record);
    return EXIT_FINDING;
}

static ExitCode shrink_path(const Options *options, Arena *arena) {
    Status status;
    const char *path;
    Case subject;
    Worker worker;
    if (!find_one_case(options->arguments.items[0], arena, &path, &status) ||
        !case_read(path, arena, &subject, &status) ||
        !start_target(options, options->targets.items, "", &worker, &status))
        return report_failure(&status);
    Runner runner = worker_runner(&worker);
    Judgement judgement;
    judge_run(&subject, &runner, arena, &judgement);
    Tally tally = {0};
    tally_add(&tally, &judgement);
    ExitCode code = exit_code_for(&tally, options);
    if (!judgement_kept_target(&judgement, &status)) {
        code = report_failure(&status);
    } else if (verdict_is_finding(judgement.verdict)) {
        code = shrink_failure(options, &worker, &subject, &judgement);
    } else {
        if (options->json)
            print_json_line(stdout, result_json(path, &(Result){judgement}));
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
