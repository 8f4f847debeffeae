/* Between structs and stored JSON, by tables. A field that is missing or of another type reads as
 * empty or 0, so that a file from an older version opens in every later one. */
#pragma once
#include "base/json.h"

typedef struct Codec Codec;

/* What is written for an empty text or list, a 0, or an object of nothing else. */
typedef enum { KEEP_IF_EMPTY, OMIT_IF_EMPTY, NULL_IF_EMPTY } IfEmpty;

typedef struct {
    const char *key; /* NULL for a struct whose fields stand in the same object */
    const Codec *codec;
    size_t offset;
    IfEmpty if_empty;
} Field;

struct Codec {
    size_t size;
    json_t *(*write)(const Codec *codec, const void *value); /* NULL leaves the field out */
    void (*read)(const Codec *codec, const json_t *json, Arena *arena, void *value);
    const Field *fields; /* of an object; one with no codec comes last */
    const Codec *item;   /* of a list, a map or a pointer */
};

/* For const char *, bool, int, uint64_t and double. Seconds are kept to the millisecond. */
extern const Codec text_codec, flag_codec, int_codec, count_codec, number_codec, seconds_codec;

/* For Strings, and for a list of uint64_t. */
extern const Codec texts_codec, counts_codec;

/* For a text with no key, which keeps the fields that a table does not know as JSON. */
extern const Codec other_fields_codec;

#define FIELD(key, Type, member, codec, ...)                                                       \
    { key, codec, offsetof(Type, member), __VA_ARGS__ }

#define OBJECT_OF(Type, ...)                                                                       \
    (&(const Codec){sizeof(Type), object_write, object_read, (const Field[]){__VA_ARGS__, {0}}})

#define LIST_OF(codec) (&(const Codec){sizeof(Strings), list_write, list_read, .item = (codec)})

/* A list of structs as an object. Their first field is the key, and their second its value. */
#define MAP_OF(codec) (&(const Codec){sizeof(Strings), map_write, map_read, .item = (codec)})

/* A pointer that is NULL where the field is missing. */
#define OPTIONAL(codec)                                                                            \
    (&(const Codec){sizeof(void *), optional_write, optional_read, .item = (codec)})

/* The caller owns the result. */
static inline json_t *codec_write(const Codec *codec, const void *value) {
    return codec->write(codec, value);
}

/* `json` may be NULL, which leaves every text empty and none NULL. */
static inline void codec_read(const Codec *codec, const json_t *json, Arena *arena, void *value) {
    codec->read(codec, json, arena, value);
}

/* The rest is for the macros. */
json_t *object_write(const Codec *codec, const void *value);
json_t *list_write(const Codec *codec, const void *value);
json_t *map_write(const Codec *codec, const void *value);
json_t *optional_write(const Codec *codec, const void *value);
void object_read(const Codec *codec, const json_t *json, Arena *arena, void *value);
void list_read(const Codec *codec, const json_t *json, Arena *arena, void *value);
void map_read(const Codec *codec, const json_t *json, Arena *arena, void *value);
void optional_read(const Codec *codec, const json_t *json, Arena *arena, void *value);
