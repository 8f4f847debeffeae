#include "fuzz/cli/judging.h"

#include <string.h>

#include "fuzz/cli/progress.h"
#include "fuzz/triage/history.h"
#include "fuzz/triage/triage.h"
#include "graph/formats/case_files.h"
#include "props/judge/deep.h"

/* Says so when a finding came from another target or version, or from a fault that is now off. */
static void note_origin(const LazyTarget *target, const char *path, const TargetLabel *there) {
    const TargetRecord *here = &target->worker.record;
    Phrase difference = {""};
    if (*there->name && strcmp(there->name, here->identity.name) != 0)
        difference = phrase(" on the target %s", there->name);
    else if (*there->version && strcmp(there->version, here->identity.version) != 0)
        difference = phrase(" on version %s", there->version);
    LIST_EACH (fault, there->faults)
        if (!strings_contain(&here->faults, *fault))
            difference = phrase("%s with --inject %s", difference.text, *fault);
    if (*difference.text)
        print_clean_line(text_stream(target->options), "%-11s %s was found%s", "note", path,
                         difference.text);
}

/* A race's own case must show whether it is fixed. */
static bool accepts_race(void *context, const char *id, const char *bug) {
    const LazyTarget *target = context;
    Arena arena = {0};
    TargetLabel label = target_label(&target->worker.record, &arena);
    bool accepts = !id_comes_from(target->own->id, id) && strcmp(bug, target->own->bug) != 0 &&
                   known_find(target->known, id, bug, &label);
    arena_free(&arena);
    return accepts;
}

const char *case_id(const char *path, Arena *arena) {
    char *folder = arena_format(arena, "%s", case_folder(path, arena));
    FindingEntry finding;
    if (entry_peek(folder, arena, &finding) && *finding.id)
        return finding.id;
    for (size_t length = strlen(folder); length > 1 && folder[length - 1] == '/';)
        folder[--length] = '\0';
    return basename(folder);
}

/* Only shrinking tells a failure's bug, so that is done only if a line could accept it by that. */
static bool needs_bug(const LazyTarget *target, const char *path, const Result *result,
                      Arena *arena) {
    TargetLabel label = target_label(&target->worker.record, arena);
    if (*target->own->bug || !failure_is_recorded(target->own, &result->judgement) ||
        known_find(target->known, case_id(path, arena), "", &label))
        return false;
    LIST_EACH (entry, target->known->entries)
        if (known_applies(entry, &label) &&
            (*entry->bug || g_str_has_prefix(entry->id, BUG_PREFIX)))
            return true;
    return false;
}

static void judge_on_target(LazyTarget *target, const char *path, const Case *subject,
                            Cases history, Arena *arena, Result *result) {
    ProgressLine line;
    target->worker.known_races = (RaceFilter){accepts_race, target};
    Runner own = worker_runner(&target->worker);
    Rerun rerun = {&own, history};
    Runner runner = runner_as_stored(&rerun, target->own);
    runner.progress = progress_line_start(&line);
    Judgement *judgement = &result->judgement;
    judge_run(subject, &runner, arena, judgement);
    judge_locate(subject, &runner, arena, judgement);
    progress_line_end(&line);
    runner.progress = NULL;
    if (judgement->verdict == VERDICT_PASS || failure_is_recorded(target->own, judgement))
        result->bug = phrase("%s", target->own->bug);
    if (!verdict_is_finding(judgement->verdict))
        return;
    result->repeats = failure_repeat(judgement->witness ? judgement->witness : subject, judgement,
                                     &runner, arena->limit);
    bool experiments = repeats_are_sure(result->repeats) && history.count == 0;
    result->explanation = explain(subject, judgement, experiments ? &runner : NULL, arena->limit);
    if (needs_bug(target, path, result, arena))
        result->bug =
            triage_bug(subject, judgement, &runner,
                       shrink_budget(0, worker_usual_seconds(&target->worker)), arena->limit);
    runner_restart(&own);
}

static bool start(LazyTarget *target) {
    Status status;
    if (!target->is_started && target->trouble == EXIT_CLEAN) {
        target->is_started =
            start_target(target->options, target->choice, "", &target->worker, &status);
        if (!target->is_started)
            target->trouble = report_failure(&status);
    }
    return target->trouble == EXIT_CLEAN;
}

bool replay_case(LazyTarget *target, const char *path, Result *result) {
    Arena arena = {.limit = target->options->memory};
    Status status;
    Case subject;
    *result = (Result){0};
    FindingEntry finding;
    Cases history;
    entry_peek(case_folder(path, &arena), &arena, &finding);
    if (!case_load(path, &target->options->feed, &arena, &subject, &status) ||
        !history_read(case_folder(path, &arena), &finding, &arena, &history, &status)) {
        judgement_set_failure(&result->judgement, &status);
    } else if (start(target)) {
        Requirements required = {&subject.model};
        target->worker.config.required = &required;
        target->own = &finding;
        if (target->options->targets.count < 2)
            note_origin(target, path, &finding.target);
        note_made_up_inputs(target->options, path, &subject);
        judge_on_target(target, path, &subject, history, &arena, result);
        target->own = NULL;
        target->worker.config.required = NULL;
    }
    if (!judgement_kept_target(&result->judgement, &status))
        target->trouble = report_failure(&status);
    result_drop_tensors(result);
    arena_free(&arena);
    return target->trouble == EXIT_CLEAN;
}

void lazy_target_close(LazyTarget *target) {
    if (target->is_started)
        worker_close(&target->worker);
    target->is_started = false;
}

Strings find_cases(const Options *options, Arena *arena, ExitCode *trouble) {
    Strings cases = {0};
    LIST_EACH (path, options->arguments) {
        size_t before = cases.count;
        Status status;
        if (!case_find(*path, arena, &cases, &status))
            *trouble = report_failure(&status);
        else if (cases.count == before)
            fprintf(stderr, "opsieve: %s: holds no case; a case is a folder with a model.onnx\n",
                    *path);
    }
    return cases;
}
