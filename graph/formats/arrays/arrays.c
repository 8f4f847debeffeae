#include "graph/formats/arrays/arrays.h"

#include <string.h>

#include "graph/formats/arrays/npy.h"
#include "graph/formats/arrays/polygraphy.h"
#include "graph/formats/onnx.h"

static bool starts_with(Bytes bytes, const char *start) {
    return bytes.size >= strlen(start) && memcmp(bytes.data, start, strlen(start)) == 0;
}

static bool is_json(Bytes bytes) {
    size_t at = 0;
    while (at < bytes.size && bytes.data[at] && strchr(" \t\r\n", bytes.data[at]))
        at++;
    /* No TensorProto starts with any of these. */
    return starts_with(bytes, "\xef\xbb\xbf") || starts_with(bytes, "\xff\xfe") ||
           starts_with(bytes, "\xfe\xff") ||
           (at < bytes.size && (bytes.data[at] == '[' || bytes.data[at] == '{'));
}

static void add_only_run(NamedTensors tensors, Arena *arena, Recordings *recordings) {
    Recording recording = {0};
    LIST_PUSH(arena, recording.runs, tensors);
    LIST_PUSH(arena, *recordings, recording);
}

bool arrays_decode(Bytes bytes, const char *path, Arena *arena, Recordings *recordings,
                   Status *status) {
    *recordings = (Recordings){0};
    if (bytes.size == 0)
        return FAIL(status, STATUS_INVALID, "is empty");
    if (is_json(bytes))
        return polygraphy_read(bytes, path, arena, recordings, status);
    NamedTensor only = {"", path};
    if (npy_is(bytes) ? !npy_read(bytes, arena, &only.tensor, status)
                      : !onnx_read_tensor(bytes, arena, &only.tensor, &only.name, status))
        return !npy_is(bytes) &&
               FAIL_IN(status, "is no .npy, .npz or JSON file, and as a .pb file");
    if (!only.tensor.data)
        return FAIL(status, STATUS_UNSUPPORTED, "the type %s is not implemented",
                    dtype_name(only.tensor.dtype));
    NamedTensors tensors = {0};
    LIST_PUSH(arena, tensors, only);
    add_only_run(tensors, arena, recordings);
    return true;
}

bool arrays_read(const char *path, Arena *arena, Recordings *recordings, Status *status) {
    Bytes bytes;
    if (!file_read(path, arena, &bytes, status))
        return false;
    if (!starts_with(bytes, "PK"))
        return arrays_decode(bytes, path, arena, recordings, status) || FAIL_IN(status, "%s", path);
    NamedTensors tensors = {0};
    *recordings = (Recordings){0};
    if (!npz_read(path, arena, &tensors, status))
        return FAIL_IN(status, "%s", path);
    add_only_run(tensors, arena, recordings);
    return true;
}
