#include "graph/formats/external.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static bool read_entry(const Wire__Tensor *message, const char *key, Arena *arena,
                       const char **value, Status *status) {
    *value = NULL;
    for (size_t i = 0; i < message->n_external_data; i++) {
        const Wire__Entry *entry = message->external_data[i];
        if (entry->key.len == strlen(key) && memcmp(entry->key.data, key, entry->key.len) == 0 &&
            !wire_read_text(entry->value, arena, value, status))
            return false;
    }
    return true;
}

/* `number` keeps its value if the key is not there. */
static bool read_number(const Wire__Tensor *message, const char *key, Arena *arena,
                        uint64_t *number, Status *status) {
    const char *text;
    if (!read_entry(message, key, arena, &text, status))
        return false;
    if (!text)
        return true;
    char *end;
    long long value = strtoll(text, &end, 10);
    *number = (uint64_t)value;
    return (end != text && !*end && value >= 0) ||
           FAIL(status, STATUS_INVALID, "its external data has the %s \"%s\"", key, text);
}

/* Links are followed first, so that none leads out. */
static bool resolve(const char *folder, const char *location, Arena *arena, const char **path,
                    Status *status) {
    char home[PATH_MAX];
    char file[PATH_MAX];
    const char *given = path_join(arena, folder, location);
    bool climbs = *location == '/' || strstr(arena_format(arena, "/%s/", location), "/../");
    if (!climbs && (!realpath(folder, home) || !realpath(given, file)))
        return FAIL(status, STATUS_IO, "its external data, %s: %s", given, strerror(errno));
    const char *inside = climbs ? NULL : path_join(arena, home, "");
    if (!inside || strncmp(file, inside, strlen(inside)) != 0)
        return FAIL(status, STATUS_INVALID,
                    "its external data, %s, lies outside the model's folder", location);
    *path = arena_format(arena, "%s", file);
    return true;
}

bool wire_load_external(Wire__Tensor *message, const char *folder, Arena *arena, Status *status) {
    if (message->data_location == 0 || !folder)
        return true;
    Tensor tensor;
    const char *location;
    const char *path;
    if (!wire_read_tensor_type(message, &tensor, status) ||
        !read_entry(message, "location", arena, &location, status))
        return false;
    if (!location)
        return FAIL(status, STATUS_INVALID, "its external data has no location");
    message->data_location = 0;
    if (!dtype_in(tensor.dtype, DTYPES_ALL))
        return true;
    uint64_t offset = 0;
    uint64_t length = tensor_bytes(&tensor);
    if (!read_number(message, "offset", arena, &offset, status) ||
        !read_number(message, "length", arena, &length, status))
        return false;
    if (length != tensor_bytes(&tensor))
        return FAIL(status, STATUS_INVALID,
                    "has the wrong size: %s needs %zu bytes, and its external data has %" PRIu64,
                    tensor_type_text(&tensor).text, tensor_bytes(&tensor), length);
    Bytes data;
    if (!resolve(folder, location, arena, &path, status) ||
        !file_read_part(path, offset, length, arena, &data, status))
        return false;
    message->raw_data = (ProtobufCBinaryData){data.size, data.data};
    return true;
}
