#include "base/json.h"

#include <stdlib.h>
#include <string.h>

#include "base/encoding.h"
#include "base/text.h"
#include <glib.h>

json_t *json_parse(Bytes bytes, Status *status) {
    g_autofree char *text = text_decode(bytes, status);
    if (!text)
        return NULL;
    json_error_t error;
    json_t *root = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    if (!root)
        status_set(status, STATUS_INVALID, "not valid JSON, at line %d: %s", error.line,
                   error.text);
    return root;
}

bool json_write_file(const char *path, const json_t *root, Status *status) {
    char *text = json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    if (!text)
        return FAIL(status, STATUS_IO, "%s: cannot be encoded as JSON", path);
    size_t length = strlen(text);
    text[length] = '\n';
    bool written = file_write(path, (Bytes){(uint8_t *)text, length + 1}, status);
    free(text);
    return written;
}

json_t *json_text(const char *text) {
    Arena arena = {0};
    char *clean = arena_format(&arena, "%s", text);
    text_clean(clean);
    json_t *string = json_string(clean);
    arena_free(&arena);
    return string;
}

json_t *json_base64(Bytes bytes) {
    g_autofree char *text = g_base64_encode(bytes.data, bytes.size);
    return json_string(text);
}

void json_print_line(FILE *stream, json_t *object) {
    json_dumpf(object, stream, JSON_REAL_PRECISION(9));
    fputc('\n', stream);
    json_decref(object);
}
