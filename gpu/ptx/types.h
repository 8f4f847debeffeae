/* PTX's types. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    TYPE_NONE,
    TYPE_PRED,
    TYPE_U8, /* the untyped b8 to b64 are read as these */
    TYPE_U16,
    TYPE_U32,
    TYPE_U64,
    TYPE_S8,
    TYPE_S16,
    TYPE_S32,
    TYPE_S64,
    TYPE_F16,
    TYPE_BF16,
    TYPE_F16X2,
    TYPE_BF16X2,
    TYPE_TF32,
    TYPE_F32,
    TYPE_F64,
    TYPE_B128,
    TYPE_U16X2,
    TYPE_S16X2,
    TYPE_E4M3,
    TYPE_E5M2,
    TYPE_E4M3X2,
    TYPE_E5M2X2,
    TYPES,
} Type;

static inline unsigned type_bytes(Type type) {
    static const uint8_t BYTES[TYPES] = {0, 4, 1, 2, 4, 8,  1, 2, 4, 8, 2, 2,
                                         4, 4, 4, 4, 8, 16, 4, 4, 1, 1, 2, 2};
    return BYTES[type];
}

static inline bool type_is_signed(Type type) {
    return type >= TYPE_S8 && type <= TYPE_S64;
}

static inline bool type_is_integer(Type type) {
    return type >= TYPE_U8 && type <= TYPE_S64;
}

static inline bool type_is_float(Type type) {
    return type >= TYPE_F16 && type <= TYPE_F64;
}

/* A register's lane has 8 bytes for these, and 4 for all others. */
static inline bool type_is_wide(Type type) {
    return type_bytes(type) > 4;
}

/* As PTX spells it, without the dot. */
const char *type_name(Type type);

/* TYPE_NONE if it is not a type's name. */
Type type_named(const char *name, unsigned length);
