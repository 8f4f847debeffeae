/* Statements that are one of the operations on lanes, or a few of them. */
#pragma once

#include "gpu/ptx/instructions/families.h"

void decode_operation(Decoder *decoder);

/* The type of each half of a pair, or else the type itself. */
static inline Type element_type(Type type) {
    static const Type HALVES[TYPES] = {
        [TYPE_F16X2] = TYPE_F16, [TYPE_BF16X2] = TYPE_BF16, [TYPE_U16X2] = TYPE_U16,
        [TYPE_S16X2] = TYPE_S16, [TYPE_E4M3X2] = TYPE_E4M3, [TYPE_E5M2X2] = TYPE_E5M2};
    return HALVES[type] ? HALVES[type] : type;
}
