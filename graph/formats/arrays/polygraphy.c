#include "graph/formats/arrays/polygraphy.h"

#include <string.h>

#include "base/json.h"
#include "graph/formats/arrays/npy.h"
#include <glib.h>

/* A result wraps its array once more than an input does. */
static bool read_array(const json_t *entry, Arena *arena, Tensor *tensor, Status *status) {
    const json_t *array =
        json_object_get(entry, "values") ? json_object_get(entry, "values") : entry;
    const char *text = json_string_value(json_object_get(array, "array"));
    if (json_object_get(array, "tensor"))
        return FAIL(status, STATUS_INVALID, "is a pickled PyTorch tensor; save NumPy arrays");
    if (!text)
        return FAIL(status, STATUS_INVALID, "is not an array as Polygraphy saves them");
    Bytes bytes;
    bytes.data = g_base64_decode_inplace(arena_format(arena, "%-2s", text), &bytes.size);
    return npy_read(bytes, arena, tensor, status);
}

static bool read_run(json_t *arrays, const char *path, Arena *arena, Recording *recording,
                     Status *status) {
    if (!json_is_object(arrays))
        return FAIL(status, STATUS_INVALID, "iteration %zu is not an object of arrays",
                    recording->runs.count);
    NamedTensors tensors = {0};
    const char *name;
    const json_t *entry;
    json_object_foreach (arrays, name, entry) {
        NamedTensor named = {arena_format(arena, "%s", name), path};
        if (!read_array(entry, arena, &named.tensor, status))
            return FAIL_IN(status, "%s", name);
        LIST_PUSH(arena, tensors, named);
    }
    LIST_PUSH(arena, recording->runs, tensors);
    return true;
}

static bool read_runs(json_t *iterations, const char *runner, const char *path, Arena *arena,
                      Recordings *recordings, Status *status) {
    Recording recording = {runner ? arena_format(arena, "%s", runner) : NULL};
    for (size_t i = 0; i < json_array_size(iterations); i++) {
        json_t *iteration = json_array_get(iterations, i);
        if (!read_run(runner ? json_object_get(iteration, "outputs") : iteration, path, arena,
                      &recording, status))
            return false;
    }
    LIST_PUSH(arena, *recordings, recording);
    return recording.runs.count > 0 || FAIL(status, STATUS_INVALID, "holds no iteration");
}

static bool read_root(json_t *root, const char *path, Arena *arena, Recordings *recordings,
                      Status *status) {
    if (json_is_array(root))
        return read_runs(root, NULL, path, arena, recordings, status);
    const json_t *runners = json_object_get(root, "lst");
    for (size_t i = 0; i < json_array_size(runners); i++) {
        const json_t *pair = json_array_get(runners, i);
        const char *runner = json_string_value(json_array_get(pair, 0));
        if (!runner)
            return FAIL(status, STATUS_INVALID, "runner %zu has no name", i);
        if (!read_runs(json_array_get(pair, 1), runner, path, arena, recordings, status))
            return FAIL_IN(status, "%s", runner);
    }
    return recordings->count > 0 ||
           FAIL(status, STATUS_INVALID, "is neither Polygraphy's inputs nor its results");
}

bool polygraphy_read(Bytes bytes, const char *path, Arena *arena, Recordings *recordings,
                     Status *status) {
    json_t *root = json_parse(bytes, status);
    bool read = root && read_root(root, path, arena, recordings, status);
    json_decref(root);
    return read;
}

bool polygraphy_write_inputs(const char *path, const Recording *inputs, Status *status) {
    Arena arena = {0};
    json_t *runs = json_array();
    LIST_EACH (run, inputs->runs) {
        json_t *feed = json_object();
        LIST_EACH (named, *run)
            json_object_set_new(feed, named->name,
                                json_pack("{s:o, s:s}", "array",
                                          json_base64(npy_write(&named->tensor, &arena)),
                                          "polygraphy_class", "ndarray"));
        json_array_append_new(runs, feed);
    }
    bool written = json_write_file(path, runs, status);
    json_decref(runs);
    arena_free(&arena);
    return written;
}
