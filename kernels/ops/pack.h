/* Parameters of Pack, Unpack and DequantizePacked. */
#pragma once

#include "graph/ops/pack_form.h"
#include "kernels/params.h"

typedef struct {
    Array codes;
    Array words;
    PackForm form;
} PackParams;

typedef struct {
    Array input;
    Array output;
    int64_t count;
    BlockFormat format;
    BlockSize size;
} BlockParams;
