#include "reports/stored/codec.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Defines the codec of a type from two expressions, of `value` and of `json`. */
#define SCALAR_CODEC(name, Type, written, read)                                                    \
    static json_t *name##_write(const Codec *codec, const void *address) {                         \
        (void)codec;                                                                               \
        Type value = *(Type const *)address;                                                       \
        return written;                                                                            \
    }                                                                                              \
    static void name##_read(const Codec *codec, const json_t *json, Arena *arena, void *address) { \
        (void)codec;                                                                               \
        (void)arena;                                                                               \
        *(Type *)address = read;                                                                   \
    }                                                                                              \
    const Codec name##_codec = {sizeof(Type), name##_write, name##_read}

static uint64_t count_of(const json_t *json) {
    return json_integer_value(json) > 0 ? (uint64_t)json_integer_value(json) : 0;
}

SCALAR_CODEC(text, const char *, json_text(value ? value : ""),
             json_is_string(json) ? arena_format(arena, "%s", json_string_value(json)) : "");
SCALAR_CODEC(flag, bool, json_boolean(value), json_is_true(json));
SCALAR_CODEC(int, int, json_integer(value), (int)(count_of(json) & INT32_MAX));
SCALAR_CODEC(count, uint64_t, json_integer((json_int_t)value), count_of(json));
SCALAR_CODEC(number, double, json_real(value), json_number_value(json));
SCALAR_CODEC(seconds, double, json_real(round(value * 1000) / 1000), json_number_value(json));
SCALAR_CODEC(other_fields, const char *, value ? json_loads(value, 0, NULL) : NULL,
             ((void)json, NULL));

const Codec texts_codec = {sizeof(Strings), list_write, list_read, .item = &text_codec};
const Codec counts_codec = {sizeof(Strings), list_write, list_read, .item = &count_codec};

static bool is_empty(json_t *json) {
    const char *key;
    json_t *member;
    json_object_foreach (json, key, member)
        if (!is_empty(member))
            return false;
    return json_string_length(json) == 0 && json_array_size(json) == 0 &&
           json_number_value(json) == 0 && !json_is_true(json);
}

json_t *object_write(const Codec *codec, const void *value) {
    json_t *object = json_object();
    for (const Field *field = codec->fields; field->codec; field++) {
        json_t *json = codec_write(field->codec, (const char *)value + field->offset);
        if (!field->key)
            json_object_update_missing(object, json);
        else if (field->if_empty == KEEP_IF_EMPTY || !is_empty(json))
            json_object_set(object, field->key, json);
        else if (field->if_empty == NULL_IF_EMPTY)
            json_object_set_new(object, field->key, json_null());
        json_decref(json);
    }
    return object;
}

static void remove_known_fields(const Codec *codec, json_t *object) {
    for (const Field *field = codec->fields; field && field->codec; field++)
        if (field->key)
            json_object_del(object, field->key);
        else
            remove_known_fields(field->codec, object);
}

static const char *other_fields(const Codec *codec, const json_t *json, Arena *arena) {
    json_t *others = json_copy((json_t *)json);
    remove_known_fields(codec, others);
    char *dumped = json_object_size(others) > 0 ? json_dumps(others, 0) : NULL;
    const char *text = dumped ? arena_format(arena, "%s", dumped) : NULL;
    free(dumped);
    json_decref(others);
    return text;
}

void object_read(const Codec *codec, const json_t *json, Arena *arena, void *value) {
    for (const Field *field = codec->fields; field->codec; field++) {
        void *member = (char *)value + field->offset;
        if (field->codec == &other_fields_codec)
            *(const char **)member = other_fields(codec, json, arena);
        else
            codec_read(field->codec, field->key ? json_object_get(json, field->key) : json, arena,
                       member);
    }
}

/* Every LIST is laid out so, whatever its items. */
typedef LIST(char) AnyList;

static AnyList list_at(const void *value) {
    AnyList list;
    memcpy(&list, value, sizeof list);
    return list;
}

static char *list_make(const Codec *codec, size_t count, Arena *arena, void *value) {
    AnyList list = {.items = count > 0 ? arena_zeroed(arena, count * codec->item->size) : NULL,
                    .count = count};
    memcpy(value, &list, sizeof list);
    return list.items;
}

json_t *list_write(const Codec *codec, const void *value) {
    AnyList list = list_at(value);
    json_t *array = json_array();
    for (size_t i = 0; i < list.count; i++)
        json_array_append_new(array, codec_write(codec->item, list.items + i * codec->item->size));
    return array;
}

void list_read(const Codec *codec, const json_t *json, Arena *arena, void *value) {
    size_t count = json_array_size(json);
    char *items = list_make(codec, count, arena, value);
    for (size_t i = 0; i < count; i++)
        codec_read(codec->item, json_array_get(json, i), arena, items + i * codec->item->size);
}

json_t *map_write(const Codec *codec, const void *value) {
    const Field *fields = codec->item->fields;
    AnyList list = list_at(value);
    json_t *object = json_object();
    for (size_t i = 0; i < list.count; i++) {
        const char *item = list.items + i * codec->item->size;
        json_object_set_new(object, *(const char *const *)(item + fields[0].offset),
                            codec_write(fields[1].codec, item + fields[1].offset));
    }
    return object;
}

void map_read(const Codec *codec, const json_t *json, Arena *arena, void *value) {
    const Field *fields = codec->item->fields;
    char *item = list_make(codec, json_object_size(json), arena, value);
    const char *key;
    json_t *member;
    json_object_foreach ((json_t *)json, key, member) {
        *(const char **)(item + fields[0].offset) = arena_format(arena, "%s", key);
        codec_read(fields[1].codec, member, arena, item + fields[1].offset);
        item += codec->item->size;
    }
}

json_t *optional_write(const Codec *codec, const void *value) {
    const void *pointee = *(const void *const *)value;
    return pointee ? codec_write(codec->item, pointee) : NULL;
}

void optional_read(const Codec *codec, const json_t *json, Arena *arena, void *value) {
    void *pointee = json && !json_is_null(json) ? arena_zeroed(arena, codec->item->size) : NULL;
    if (pointee)
        codec_read(codec->item, json, arena, pointee);
    *(void **)value = pointee;
}
