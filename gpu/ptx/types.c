#include "gpu/ptx/types.h"

#include <string.h>

static const char *const NAMES[TYPES] = {"",      "pred",   "u8",   "u16",  "u32",    "u64",
                                         "s8",    "s16",    "s32",  "s64",  "f16",    "bf16",
                                         "f16x2", "bf16x2", "tf32", "f32",  "f64",    "b128",
                                         "u16x2", "s16x2",  "e4m3", "e5m2", "e4m3x2", "e5m2x2"};

const char *type_name(Type type) {
    return NAMES[type];
}

Type type_named(const char *name, unsigned length) {
    for (Type type = TYPE_PRED; type < TYPES; type++) {
        const char *own = NAMES[type];
        if (strlen(own) == length && (name[0] == own[0] || (name[0] == 'b' && own[0] == 'u')) &&
            memcmp(name + 1, own + 1, length - 1) == 0)
            return type;
    }
    return TYPE_NONE;
}
