#include <ctype.h>
#include <string.h>

#include "graph/check/case_check.h"
#include "graph/check/model_check.h"
#include "graph/formats/case_files.h"
#include "graph/formats/case_json.h"
#include "graph/formats/onnx.h"
#include "graph/profile.h"

static const char run_prefix[] = "test_data_set_";

/* The kernel's own limit on links in a path ends a loop of links before this depth does. */
enum { MAX_FOLDER_DEPTH = 32 };

static bool is_numbered(const char *name, const char *prefix, const char *suffix) {
    size_t length = strlen(prefix);
    if (strncmp(name, prefix, length) != 0 || !isdigit((unsigned char)name[length]))
        return false;
    return strcmp(name + length + strspn(name + length, "0123456789"), suffix) == 0;
}

static bool find_below(const char *folder, int depth, Arena *arena, Strings *cases,
                       Status *status) {
    Strings names;
    if (!folder_list(folder, arena, &names, status))
        return false;
    /* A folder of runs that has lost its model is a broken case, not one to pass over. */
    LIST_EACH (name, names) {
        if (strcmp(*name, "model.onnx") == 0 || is_numbered(*name, run_prefix, "")) {
            LIST_PUSH(arena, *cases, folder);
            return true;
        }
    }
    LIST_EACH (name, names) {
        const char *inner = path_join(arena, folder, *name);
        if (name_is_clutter(*name) || !path_is_folder(inner))
            continue;
        if (depth == MAX_FOLDER_DEPTH)
            return FAIL(status, STATUS_IO, "%s: folders nest past the limit of %d", inner,
                        MAX_FOLDER_DEPTH);
        if (!find_below(inner, depth + 1, arena, cases, status))
            return false;
    }
    return true;
}

bool case_find(const char *path, Arena *arena, Strings *cases, Status *status) {
    if (path_is_folder(path))
        return find_below(path, 0, arena, cases, status);
    if (!path_exists(path))
        return FAIL(status, STATUS_IO, "%s: no such file or folder", path);
    LIST_PUSH(arena, *cases, path);
    return true;
}

const char *case_folder(const char *path, Arena *arena) {
    if (path_is_folder(path))
        return path;
    const char *slash = strrchr(path, '/');
    return slash ? arena_format(arena, "%.*s", (int)(slash - path + 1), path) : ".";
}

/* Those that could be a folder's model. The Model Zoo names each after its network. */
static Strings list_models(const char *folder, Arena *arena) {
    Strings names = {0};
    Strings models = {0};
    Status ignored;
    if (!path_exists(path_join(arena, folder, "model.onnx")))
        folder_list(folder, arena, &names, &ignored);
    LIST_EACH (name, names)
        if (!name_is_clutter(*name) && name_matches(*name, "*.@(onnx|ONNX)") &&
            strcmp(*name, "after.onnx") != 0)
            LIST_PUSH(arena, models, *name);
    return models;
}

static const char *model_path(const char *path, Arena *arena) {
    if (!path_is_folder(path))
        return path;
    Strings models = list_models(path, arena);
    return path_join(arena, path, models.count == 1 ? models.items[0] : "model.onnx");
}

bool case_read_model(const char *path, Arena *arena, Model *model, Status *status) {
    Strings models = path_is_folder(path) ? list_models(path, arena) : (Strings){0};
    if (models.count > 1)
        return FAIL(status, STATUS_INVALID,
                    "%s: holds %zu models, such as %s and %s; name the one to use", path,
                    models.count, models.items[0], models.items[1]);
    return onnx_read_model_file(model_path(path, arena), (Bytes){0}, arena, model, status);
}

static bool list_runs(const char *path, Arena *arena, Strings *runs, Status *status) {
    const char *folder = case_folder(path, arena);
    Strings names;
    if (!folder_list(folder, arena, &names, status))
        return false;
    *runs = (Strings){0};
    LIST_EACH (name, names)
        if (is_numbered(*name, run_prefix, ""))
            LIST_PUSH(arena, *runs, path_join(arena, folder, *name));
    if (runs->count == 0)
        return FAIL(status, STATUS_INVALID, "%s: has no runs: there is no folder %s0 beside it",
                    model_path(path, arena), run_prefix);
    return true;
}

typedef struct {
    const char *file;
    const char *name;
    Tensor tensor;
} StoredTensor;

/* Tools differ on whether the file's number or the tensor's name tells which value it is. The
 * names decide when they are exactly those of the values. */
static StoredTensor *order_by_name(const Model *model, const ValueIds *ids, StoredTensor *stored,
                                   Arena *arena) {
    StoredTensor *ordered = ARENA_NEW(arena, StoredTensor, ids->count);
    for (size_t i = 0; i < ids->count; i++) {
        size_t match = i;
        for (size_t tried = 0;
             ordered[match].file ||
             strcmp(model_value(model, ids->items[match])->name, stored[i].name) != 0;
             tried++) {
            if (tried == ids->count)
                return stored;
            match = (match + 1) % ids->count;
        }
        ordered[match] = stored[i];
    }
    return ordered;
}

static StoredTensor *read_tensors(const char *folder, const char *stem, const Model *model,
                                  const ValueIds *ids, Arena *arena, Status *status) {
    StoredTensor *stored = ARENA_NEW(arena, StoredTensor, ids->count);
    for (size_t i = 0; i < ids->count; i++) {
        Bytes bytes;
        stored[i].file = path_join(arena, folder, phrase("%s_%zu.pb", stem, i).text);
        if (!file_read(stored[i].file, arena, &bytes, status))
            return NULL;
        if (!onnx_read_value(bytes, model_value(model, ids->items[i]), arena, &stored[i].tensor,
                             &stored[i].name, status)) {
            status_prefix(status, "%s", stored[i].file);
            return NULL;
        }
    }
    const char *surplus = path_join(arena, folder, phrase("%s_%zu.pb", stem, ids->count).text);
    if (path_exists(surplus)) {
        status_set(status, STATUS_INVALID, "%s: the model has only %zu %ss", surplus, ids->count,
                   stem);
        return NULL;
    }
    return order_by_name(model, ids, stored, arena);
}

static bool read_run(const char *folder, Arena *arena, Case *subject, Status *status) {
    const Model *model = &subject->model;
    const StoredTensor *stored =
        read_tensors(folder, "input", model, &model->graph.inputs, arena, status);
    if (!stored)
        return false;
    TensorList inputs = {0};
    for (size_t i = 0; i < model->graph.inputs.count; i++) {
        if (!tensor_fits_declaration(&stored[i].tensor,
                                     model_value(model, model->graph.inputs.items[i]), status))
            return FAIL_IN(status, "%s", stored[i].file);
        if (case_run_count(subject) > 0 &&
            !model_value(model, model->graph.inputs.items[i])->container &&
            case_input(subject, FIRST_RUN_LANE, i)->shape.rank != stored[i].tensor.shape.rank)
            return FAIL(status, STATUS_UNSUPPORTED,
                        "%s: an input whose rank changes between runs is not implemented",
                        stored[i].file);
        LIST_PUSH(arena, inputs, stored[i].tensor);
    }
    LIST_PUSH(arena, subject->lanes, inputs);
    return true;
}

static bool read_profile(const char *path, Arena *arena, Case *subject, Status *status) {
    const char *file = path_join(arena, case_folder(path, arena), "case.json");
    Bytes text;
    if (!path_exists(file))
        return true;
    if (!file_read(file, arena, &text, status))
        return false;
    return (case_json_read(text, subject, arena, status) && case_check(subject, arena, status)) ||
           FAIL_IN(status, "%s", file);
}

bool case_is_bare(const char *path, const InputOptions *options, Arena *arena) {
    Strings runs;
    Status ignored;
    return input_options_given(options) ||
           (!path_is_folder(path) && !list_runs(path, arena, &runs, &ignored));
}

bool case_read(const char *path, Arena *arena, Case *subject, Status *status) {
    return case_load(path, NULL, arena, subject, status);
}

bool case_load(const char *path, const InputOptions *options, Arena *arena, Case *subject,
               Status *status) {
    *subject = (Case){0};
    if (!case_read_model(path, arena, &subject->model, status))
        return false;
    if (!(options ? model_check_known : model_check)(&subject->model, status))
        return FAIL_IN(status, "%s", model_path(path, arena));
    if (options && case_is_bare(path, options, arena))
        return (feed_case(options, arena, subject, status) && case_check(subject, arena, status)) ||
               FAIL_IN(status, "%s", model_path(path, arena));
    Strings runs;
    if (!list_runs(path, arena, &runs, status))
        return false;
    for (size_t lane = 0; lane < FIRST_RUN_LANE; lane++)
        LIST_PUSH(arena, subject->lanes, (TensorList){0});
    LIST_EACH (run, runs)
        if (!read_run(*run, arena, subject, status))
            return false;
    profile_span_runs(subject, arena);
    if (!case_check(subject, arena, status))
        return FAIL_IN(status, "%s", model_path(path, arena));
    return read_profile(path, arena, subject, status);
}

bool case_read_outputs(const char *path, const Case *subject, Arena *arena, TensorList **outputs,
                       Status *status) {
    Strings runs;
    if (!list_runs(path, arena, &runs, status))
        return false;
    if (runs.count != case_run_count(subject))
        return FAIL(status, STATUS_IO, "%s: changed while it was read", path);
    const ValueIds *ids = &subject->model.graph.outputs;
    *outputs = ARENA_NEW(arena, TensorList, runs.count);
    for (size_t run = 0; run < runs.count; run++) {
        const StoredTensor *stored =
            read_tensors(runs.items[run], "output", &subject->model, ids, arena, status);
        if (!stored)
            return false;
        for (size_t i = 0; i < ids->count; i++)
            LIST_PUSH(arena, (*outputs)[run], stored[i].tensor);
    }
    return true;
}
