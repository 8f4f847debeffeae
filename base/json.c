#include "base/json.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

json_t *json_parse(Bytes bytes, Status *status) {
    size_t skipped = bytes.size >= 3 && memcmp(bytes.data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    if (bytes.size >= 2 &&
        (memcmp(bytes.data, "\xff\xfe", 2) == 0 || memcmp(bytes.data, "\xfe\xff", 2) == 0)) {
        status_set(status, STATUS_INVALID, "is UTF-16; save it as UTF-8");
        return NULL;
    }
    json_error_t error;
    json_t *root = json_loadb((const char *)bytes.data + skipped, bytes.size - skipped,
                              JSON_REJECT_DUPLICATES, &error);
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
