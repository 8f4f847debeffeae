/* What a target computes a float32 model in. */
#pragma once
#include <stdbool.h>

typedef enum {
    PRECISION_FULL,
    PRECISION_TF32, /* the factors of matrix products and convolutions keep 10 bits */
    PRECISION_FP16, /* any value may be stored in 16 bits; sums are kept in float32 */
    PRECISION_BF16,
    PRECISION_FP16_SUMS,        /* all arithmetic may be in float16, in a float16 model too */
    PRECISION_INT8_ACTIVATIONS, /* what is multiplied by dequantized weights may be cut to 8 bits */
    PRECISION_FP16_ANY_SIZE, /* FP16, but for values past its range; no target has it, nor a name */
    PRECISION_COUNT,
} Precision;

/* The name that --precision takes. */
const char *precision_name(Precision precision);

/* Finds a precision by its name, in any letter case, or by that of its type. */
bool precision_named(const char *name, Precision *precision);

/* Whether it changes any arithmetic of a model that has no quantized weights. */
static inline bool precision_is_narrow(Precision precision) {
    return precision != PRECISION_FULL && precision != PRECISION_INT8_ACTIVATIONS;
}
