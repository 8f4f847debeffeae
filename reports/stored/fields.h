/* Fields of stored JSON. One that is missing or of another type reads as empty or 0, so that a
 * file from an older version opens in every later one. */
#pragma once
#include "base/json.h"
#include "base/text.h"

/* Points `item` at each item of an array in turn. */
#define ITEM_EACH(item, array)                                                                     \
    for (size_t item##_at = 0, item##_more = 1; item##_more && item##_at < json_array_size(array); \
         item##_at++)                                                                              \
        for (json_t *item = (item##_more = 0, json_array_get(array, item##_at)); !item##_more;     \
             item##_more = 1)

#define FIELD_EACH(item, object, key) ITEM_EACH (item, json_object_get(object, key))

/* A string's text, or "". */
const char *text_of(const json_t *value);

/* Any value as JSON text, cut short if it does not fit. */
Phrase value_text(const json_t *value);

/* These read one field. */
const char *field_text(const json_t *object, const char *key);
uint64_t field_count(const json_t *object, const char *key);
double field_number(const json_t *object, const char *key);
bool field_flag(const json_t *object, const char *key);

/* The length of a field that is an array. */
size_t field_size(const json_t *object, const char *key);

/* These set one. Seconds are kept to the millisecond. */
void field_set_count(json_t *object, const char *key, uint64_t count);
void field_set_seconds(json_t *object, const char *key, double seconds);

/* The first object of an array whose field has that text, or NULL. */
json_t *item_with(const json_t *array, const char *key, const char *text);

/* Reads a file that holds an object with a `format`. Fails, and returns NULL, if that is newer
 * than this version's. The caller owns it. */
json_t *report_file_read(const char *path, Status *status);
