/* Statements that are one of the operations on lanes, or a few of them. */
#pragma once

#include "gpu/ptx/instructions/families.h"

void decode_operation(Decoder *decoder);

/* The type of each half of a pair, or else the type itself. */
static inline Type element_type(Type type) {
    return type == TYPE_F16X2 ? TYPE_F16 : type == TYPE_BF16X2 ? TYPE_BF16 : type;
}
