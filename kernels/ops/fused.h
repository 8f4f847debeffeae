/* Parameters of the sum of embeddings. */
#pragma once

#include "kernels/params.h"

typedef struct {
    Array tables[3]; /* of words, positions and segments; the last may be left out */
    Operand ids[3];  /* by token; without the second, a token's position is its own */
    Array mask;      /* may be left out */
    Array sums;
    Array word_counts; /* may be left out */
    int64_t samples;
    int64_t length;
    int64_t hidden;
} EmbedParams;
