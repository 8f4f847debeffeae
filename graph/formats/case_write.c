#include "graph/formats/case_files.h"
#include "graph/formats/case_json.h"
#include "graph/formats/onnx.h"

/* Writes one list of tensors a run, named as `ids`. */
static bool write_runs(const char *folder, const Case *subject, const char *stem,
                       const ValueIds *ids, const TensorList *lists, Status *status) {
    bool written = true;
    for (size_t run = 0; written && run < case_run_count(subject); run++) {
        Arena arena = {0};
        const char *run_folder = path_join(&arena, folder, phrase("test_data_set_%zu", run).text);
        written = folder_make(run_folder, status);
        for (size_t i = 0; written && i < lists[run].count; i++) {
            Bytes bytes = onnx_write_value(&lists[run].items[i],
                                           model_value(&subject->model, ids->items[i]), &arena);
            written = file_write(path_join(&arena, run_folder, phrase("%s_%zu.pb", stem, i).text),
                                 bytes, status);
        }
        arena_free(&arena);
    }
    return written;
}

static bool write_profile(const char *path, const Case *subject, Status *status) {
    json_t *profile = case_profile_json(subject);
    json_t *root = json_pack("{s:i, s:o}", "format", CASE_FORMAT, "profile", profile);
    bool written = json_object_size(profile) == 0 || json_write_file(path, root, status);
    json_decref(root);
    return written;
}

/* Copies, since ONNX's own loader refuses external data behind a link of either kind. */
static bool copy_external_data(const char *folder, const ModelFile *file, Arena *arena,
                               Status *status) {
    LIST_EACH (location, file->data_files) {
        const char *copy = path_join(arena, folder, *location);
        Bytes data;
        if (!file_map(path_join(arena, path_folder(file->path, arena), *location), arena, &data,
                      status) ||
            !folder_make(path_folder(copy, arena), status) || !file_write(copy, data, status))
            return false;
    }
    return true;
}

bool case_write(const char *folder, const Case *subject, Status *status) {
    Arena arena = {0};
    const ModelFile *file = subject->model.file;
    bool written = onnx_can_write(&subject->model, status) && folder_make(folder, status) &&
                   (!file || copy_external_data(folder, file, &arena, status)) &&
                   file_write(path_join(&arena, folder, "model.onnx"),
                              onnx_write_model(&subject->model, &arena), status) &&
                   (!subject->states_profile ||
                    write_profile(path_join(&arena, folder, "case.json"), subject, status)) &&
                   write_runs(folder, subject, "input", &subject->model.graph.inputs,
                              case_run(subject, 0), status);
    arena_free(&arena);
    return written;
}

bool case_write_outputs(const char *folder, const Case *subject, const char *stem,
                        const TensorList *outputs, Status *status) {
    return write_runs(folder, subject, stem, &subject->model.graph.outputs, outputs, status);
}
