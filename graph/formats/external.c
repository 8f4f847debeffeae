#include "graph/formats/external.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "graph/formats/in_place.h"
#include "graph/types/packed.h"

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

/* A Hugging Face cache has a model and its data as links into one folder of blobs. */
static bool lies_beside_linked_model(const char *model, const char *file, Arena *arena) {
    char target[PATH_MAX];
    return realpath(model, target) &&
           strcmp(path_folder(target, arena), path_folder(file, arena)) == 0;
}

/* Links are followed first, so that none leads out. */
static bool map_data_file(WeightFiles *files, const char *location, Arena *arena, Bytes *data,
                          Status *status) {
    Strings *known = &files->model.data_files;
    for (size_t i = known->count; i-- > 0;) {
        *data = files->data.items[i];
        if (strcmp(known->items[i], location) == 0)
            return true;
    }
    char home[PATH_MAX];
    char file[PATH_MAX];
    const char *folder = path_folder(files->model.path, arena);
    const char *given = path_join(arena, folder, location);
    bool climbs = *location == '/' || strstr(arena_format(arena, "/%s/", location), "/../");
    if (!climbs && (!realpath(folder, home) || !realpath(given, file)))
        return FAIL(status, STATUS_IO, "its external data, %s: %s", given, strerror(errno));
    const char *inside = climbs ? NULL : path_join(arena, home, "");
    bool leads_out = !inside || strncmp(file, inside, strlen(inside)) != 0;
    files->model.has_linked_data |= leads_out;
    if (leads_out && (climbs || !lies_beside_linked_model(files->model.path, file, arena)))
        return FAIL(status, STATUS_INVALID,
                    "its external data, %s, lies outside the model's folder", location);
    if (!file_map(file, arena, data, status))
        return false;
    LIST_PUSH(arena, *known, location);
    LIST_PUSH(arena, files->data, *data);
    return true;
}

/* A small tensor is copied, since shapes are read as arrays and must be aligned. */
static bool take_part(Wire__Tensor *message, Bytes file, const char *name, uint64_t offset,
                      uint64_t length, Arena *arena, Status *status) {
    if (offset > file.size || length > file.size - offset)
        return FAIL(status, STATUS_INVALID,
                    "%s: truncated: it has %zu bytes, and %" PRIu64 " from %" PRIu64 " are needed",
                    name, file.size, length, offset);
    uint8_t *data = file.data ? file.data + offset : NULL;
    if (length < LEAST_BYTES_IN_PLACE && !arena_admit(arena, length, 1, status))
        return false;
    message->raw_data = (ProtobufCBinaryData){
        length, length < LEAST_BYTES_IN_PLACE ? arena_copy(arena, data, length) : data};
    return true;
}

bool wire_find_data(Wire__Tensor *message, WeightFiles *files, Arena *arena, Status *status) {
    if (message->data_location == 0 && message->has_raw_size)
        return take_part(message, files->model.bytes, "the model", message->raw_offset,
                         message->raw_size, arena, status);
    if (message->data_location == 0 || !files->model.path)
        return true;
    Tensor tensor;
    const char *location;
    if (!wire_read_tensor_type(message, &tensor, status) ||
        !read_entry(message, "location", arena, &location, status))
        return false;
    if (!location)
        return FAIL(status, STATUS_INVALID, "its external data has no location");
    message->data_location = 0;
    if (!dtype_in(tensor.dtype, DTYPES_ALL))
        return true;
    uint64_t offset = 0;
    uint64_t length = packed_size(&tensor);
    if (!read_number(message, "offset", arena, &offset, status) ||
        !read_number(message, "length", arena, &length, status))
        return false;
    if (length != packed_size(&tensor))
        return FAIL(status, STATUS_INVALID,
                    "has the wrong size: %s needs %zu bytes, and its external data has %" PRIu64,
                    tensor_type_text(&tensor).text, packed_size(&tensor), length);
    Bytes data;
    return map_data_file(files, location, arena, &data, status) &&
           take_part(message, data, location, offset, length, arena, status);
}

static void follow_location(Wire__Entry *entry, const char *folder, Arena *arena) {
    const char *key;
    const char *location;
    char file[PATH_MAX];
    Status ignored;
    if (wire_read_text(entry->key, arena, &key, &ignored) && strcmp(key, "location") == 0 &&
        wire_read_text(entry->value, arena, &location, &ignored) &&
        realpath(path_join(arena, folder, location), file))
        entry->value = wire_text(arena_format(arena, "%s", file + 1));
}

/* A tensor may lie in an attribute, a subgraph or a function, at any depth. */
static void follow_locations(ProtobufCMessage *message, const char *folder, Arena *arena) {
    if (message->descriptor == &wire__tensor__descriptor) {
        const Wire__Tensor *tensor = (Wire__Tensor *)message;
        for (size_t i = 0; i < tensor->n_external_data; i++)
            follow_location(tensor->external_data[i], folder, arena);
        return;
    }
    for (unsigned i = 0; i < message->descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
        if (field->type != PROTOBUF_C_TYPE_MESSAGE)
            continue;
        void *member = (char *)message + field->offset;
        bool repeats = field->label == PROTOBUF_C_LABEL_REPEATED;
        ProtobufCMessage **items = repeats ? *(ProtobufCMessage ***)member : member;
        size_t count = repeats ? *(size_t *)((char *)message + field->quantifier_offset) : 1;
        for (size_t k = 0; k < count; k++)
            if (items[k])
                follow_locations(items[k], folder, arena);
    }
}

Bytes external_follow_links(Bytes model, const char *folder, Arena *arena) {
    Status ignored;
    ProtobufCMessage *message = wire_unpack(&wire__model__descriptor, model, "", arena, &ignored);
    if (!message)
        return model;
    follow_locations(message, folder, arena);
    return wire_pack(message, arena);
}
