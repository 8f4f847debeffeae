/* `opsieve replay` and `opsieve check`, which differ only in where the outputs come from. */
#include <inttypes.h>
#include <string.h>

#include "fuzz/cli/commands.h"
#include "graph/case_files.h"
#include "reports/result.h"

typedef struct {
    const Options *options;
    bool runs_target;
    bool target_started; /* with the first case that can be run, so that a bad file is one line */
    Worker worker;
    Tally tally;
    ExitCode trouble; /* from a path or a target that could not be used */
} Batch;

static bool has_fault(const Strings *faults, const char *name) {
    LIST_EACH (fault, *faults)
        if (name && strcmp(*fault, name) == 0)
            return true;
    return false;
}

/* Says so when a finding came from another target, or from a fault that is now off. */
static void note_origin(const Batch *batch, const char *path, Arena *arena) {
    json_t *finding = finding_read_json(case_folder(path, arena));
    const TargetRecord *here = &batch->worker.record;
    const char *target = json_string_value(json_object_get(finding, "target"));
    const json_t *faults = json_object_get(finding, "inject");
    Phrase difference = target && strcmp(target, here->identity.name) != 0
                            ? phrase(" on the target %s", target)
                            : phrase("%s", "");
    for (size_t i = 0; i < json_array_size(faults); i++) {
        const char *fault = json_string_value(json_array_get(faults, i));
        if (fault && !has_fault(&here->faults, fault))
            difference = phrase("%s with --inject %s", difference.text, fault);
    }
    if (*difference.text) {
        print_clean(text_stream(batch->options), "%-11s %s was found%s", "note", path,
                    difference.text);
        fputc('\n', text_stream(batch->options));
    }
    json_decref(finding);
}

/* Returns false if the target cannot be started. */
static bool judge_path(Batch *batch, const char *path, Arena *arena, Judgement *judgement) {
    Status status;
    Case subject;
    TensorList *stored = NULL;
    *judgement = (Judgement){0};
    if (!case_read(path, arena, &subject, &status) ||
        (!batch->runs_target && !case_read_outputs(path, &subject, arena, &stored, &status))) {
        judgement_set_failure(judgement, &status);
        return true;
    }
    if (!batch->runs_target) {
        judge_outputs(&subject, stored, arena, judgement);
        return true;
    }
    if (!batch->target_started && !start_target(batch->options, "", &batch->worker, &status)) {
        ExitCode code = report_failure(&status);
        batch->trouble = batch->trouble == EXIT_ERROR ? EXIT_ERROR : code;
        return false;
    }
    batch->target_started = true;
    note_origin(batch, path, arena);
    Runner runner = worker_runner(&batch->worker);
    judge_run(&subject, &runner, arena, judgement);
    return true;
}

static bool judge_and_print(Batch *batch, const char *path) {
    Arena arena = {.limit = batch->options->memory};
    Judgement judgement;
    bool judged = judge_path(batch, path, &arena, &judgement);
    arena_free(&arena);
    if (!judged)
        return false;
    tally_add(&batch->tally, &judgement);
    if (batch->options->json)
        print_json_line(stdout, result_json(path, &judgement));
    if (!batch->options->json || judgement.verdict == VERDICT_INVALID)
        result_print(judgement.verdict == VERDICT_INVALID ? stderr : stdout, path, &judgement);
    fflush(stdout);
    return true;
}

static Strings find_cases(Batch *batch, Arena *arena) {
    Strings cases = {0};
    LIST_EACH (path, batch->options->arguments) {
        size_t before = cases.count;
        Status status;
        if (!case_find(*path, arena, &cases, &status))
            batch->trouble = report_failure(&status);
        else if (cases.count == before)
            fprintf(stderr, "opsieve: %s: holds no case; a case is a folder with a model.onnx\n",
                    *path);
    }
    return cases;
}

static ExitCode judge_all(const Options *options, bool runs_target) {
    Arena arena = {0};
    Batch batch = {options, runs_target};
    Strings cases = find_cases(&batch, &arena);
    LIST_EACH (path, cases)
        if (!judge_and_print(&batch, *path))
            break;
    if (batch.target_started)
        worker_close(&batch.worker);
    arena_free(&arena);
    const Tally *tally = &batch.tally;
    if (!options->json && tally->cases > 1)
        printf("%" PRIu64 " cases: %s\n", tally->cases, tally_text(tally).text);
    if (tight_share(tally->tight, tally->elements) < options->min_tight)
        fprintf(stderr,
                "opsieve: %" PRId64 " of %" PRId64 " elements are tight, under --min-tight %g\n",
                tally->tight, tally->elements, options->min_tight);
    /* A lower exit code, other than 0, takes precedence. */
    ExitCode code = exit_code_for(tally, options);
    return batch.trouble != EXIT_CLEAN && (code == EXIT_CLEAN || batch.trouble < code)
               ? batch.trouble
               : code;
}

ExitCode command_replay(const Options *options) {
    return judge_all(options, true);
}

ExitCode command_check(const Options *options) {
    return judge_all(options, false);
}
