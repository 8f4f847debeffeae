/* The cases of `opsieve check`, whose outputs are stored beside them or given with --outputs. */
#include "fuzz/cli/judging.h"
#include "fuzz/cli/progress.h"
#include "graph/formats/case_files.h"
#include "props/judge/recorded.h"

static bool read_stored(const char *path, const Case *subject, Arena *arena, Recordings *recordings,
                        Status *status) {
    TensorList *stored;
    if (!case_read_outputs(path, subject, arena, &stored, status))
        return false;
    Recording recording = {0};
    for (size_t run = 0; run < case_run_count(subject); run++) {
        NamedTensors tensors = {0};
        for (size_t i = 0; i < stored[run].count; i++) {
            Tensor tensor = stored[run].items[i];
            /* One of a type that we lack has no data, and is judged by that type. */
            if (!tensor.data)
                tensor.data = arena_take(arena, 0);
            LIST_PUSH(arena, tensors,
                      ((NamedTensor){
                          model_value(&subject->model, subject->model.graph.outputs.items[i])->name,
                          path, tensor}));
        }
        LIST_PUSH(arena, recording.runs, tensors);
    }
    LIST_PUSH(arena, *recordings, recording);
    return true;
}

static bool read_recordings(const Options *options, const char *path, Arena *arena, Case *subject,
                            Recordings *recordings, Status *status) {
    *recordings = (Recordings){0};
    bool is_bare = case_is_bare(path, &options->feed, arena);
    if (!case_load(path, &options->feed, arena, subject, status))
        return false;
    if (is_bare && subject->has_made_up_values)
        return FAIL(status, STATUS_INVALID,
                    "%s: outputs can be judged only with all the inputs that made them; give those "
                    "with --inputs",
                    path);
    if (options->outputs.count == 0)
        return is_bare ? FAIL(status, STATUS_INVALID,
                              "%s: give the outputs to judge with --outputs", path)
                       : read_stored(path, subject, arena, recordings, status);
    InputOptions outputs = options->feed;
    outputs.files = options->outputs;
    if (!feed_read_files(&outputs, &subject->model, &subject->model.graph.outputs, arena,
                         recordings, status))
        return false;
    LIST_EACH (recording, *recordings)
        if (recording->runs.count != case_run_count(subject))
            return FAIL(status, STATUS_INVALID,
                        "%s: holds the outputs of %zu runs, and there are inputs for %zu",
                        options->outputs.items[0], recording->runs.count, case_run_count(subject));
    return true;
}

static Result judge_one(const Options *options, const Case *subject, const Recording *recording,
                        size_t memory_left) {
    Arena arena = {.limit = memory_left};
    Result result = {.runner = phrase("%s", recording->runner ? recording->runner : "")};
    ProgressLine line;
    judge_recording(subject, recording->runs.items, options->target_config.precision,
                    progress_line_start(&line), &arena, &result.judgement);
    progress_line_end(&line);
    if (verdict_is_finding(result.judgement.verdict))
        result.explanation = explain(subject, &result.judgement, NULL, memory_left);
    result_drop_tensors(&result);
    arena_free(&arena);
    return result;
}

Results check_recordings(const Options *options, const char *path, Arena *arena) {
    Arena own = {.limit = options->memory};
    Results results = {0};
    Status status;
    Case subject;
    Recordings recordings;
    if (read_recordings(options, path, &own, &subject, &recordings, &status)) {
        size_t memory_left = own.used < own.limit ? own.limit - own.used : 1;
        LIST_EACH (recording, recordings)
            LIST_PUSH(arena, results, judge_one(options, &subject, recording, memory_left));
    } else {
        LIST_PUSH(arena, results, (Result){0});
        judgement_set_failure(&results.items[0].judgement, &status);
    }
    arena_free(&own);
    return results;
}

void check_case(const Options *options, const char *path, Result *result) {
    Arena arena = {0};
    Results only = check_recordings(options, path, &arena);
    LIST_EACH (one, only)
        *result = *one;
    arena_free(&arena);
}
