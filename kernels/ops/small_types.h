/* Parameters of the conversions of small types. */
#pragma once

#include "kernels/params.h"

typedef struct {
    Array input;
    Array output;
    int64_t count;
    SmallType type;
    Narrowing narrowing;
} SmallParams;
