#include "reports/stored/fields.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "reports/stored/finding.h"

const char *text_of(const json_t *value) {
    return json_is_string(value) ? json_string_value(value) : "";
}

Phrase value_text(const json_t *value) {
    char *text = json_dumps(value, JSON_ENCODE_ANY);
    Phrase result = phrase("%s", text ? text : "not set");
    free(text);
    return result;
}

const char *field_text(const json_t *object, const char *key) {
    return text_of(json_object_get(object, key));
}

uint64_t field_count(const json_t *object, const char *key) {
    json_int_t count = json_integer_value(json_object_get(object, key));
    return count > 0 ? (uint64_t)count : 0;
}

double field_number(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

bool field_flag(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

size_t field_size(const json_t *object, const char *key) {
    return json_array_size(json_object_get(object, key));
}

void field_set_count(json_t *object, const char *key, uint64_t count) {
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

void field_set_seconds(json_t *object, const char *key, double seconds) {
    json_object_set_new(object, key, json_real(round(seconds * 1000) / 1000));
}

json_t *item_with(const json_t *array, const char *key, const char *text) {
    ITEM_EACH (item, array)
        if (strcmp(field_text(item, key), text) == 0)
            return item;
    return NULL;
}

json_t *report_file_read(const char *path, Status *status) {
    Arena arena = {0};
    Bytes text;
    bool is_read = file_read(path, &arena, &text, status);
    json_t *root = is_read ? json_parse(text, status) : NULL;
    arena_free(&arena);
    uint64_t format = field_count(root, "format");
    if (format >= 1 && format <= REPORT_FORMAT)
        return root;
    if (format > REPORT_FORMAT)
        status_set(status, STATUS_INVALID,
                   "has format %" PRIu64 ", and opsieve " OPSIEVE_VERSION
                   " reads up to format %d; use a newer opsieve",
                   format, REPORT_FORMAT);
    else if (root)
        status_set(status, STATUS_INVALID, "has no \"format\", so opsieve did not write it");
    if (is_read)
        status_prefix(status, "%s", path);
    json_decref(root);
    return NULL;
}
