/* What a target computes a model in: one kind of arithmetic, and any of the allowances. */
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
    PRECISION_KINDS,

    ALLOWS_HALF_STEPS =
        1 << 4,                /* an operator on 16-bit floats computes in them, but for its sums */
    ALLOWS_HALF_SUMS = 1 << 5, /* and its sums too */
    ALLOWS_SHADER_FUNCTIONS = 1 << 6, /* which are only as exact as WGSL and Vulkan demand */
    ALLOWS_FINITE_MATH = 1 << 7,      /* NaN and infinity may give anything */
    ALLOWS_WINOGRAD = 1 << 8,
    ALLOWS_Q8_BLOCKS = 1 << 9, /* a product may quantize its weights, and its rows to 8 bits */
    ALLOWS_COMPUTED_ANGLES = 1 << 10, /* a rotation may compute its sines and cosines itself */
    PRECISION_LIMIT = 1 << 11,
} Precision;

/* Without the allowances. */
static inline Precision precision_kind(Precision precision) {
    return precision % ALLOWS_HALF_STEPS;
}

static inline Precision precision_allowances(Precision precision) {
    return precision - precision_kind(precision);
}

/* Whether a target may declare it. */
static inline bool precision_is_named(Precision precision) {
    return precision < PRECISION_LIMIT && precision_kind(precision) < PRECISION_FP16_ANY_SIZE;
}

/* The name that --precision takes, such as "tf32+winograd". */
const char *precision_name(Precision precision);

/* Finds a precision by its name, in any letter case. A kind may go by the name of its type. */
bool precision_named(const char *name, Precision *precision);

/* Whether it changes any arithmetic of a model that has no quantized weights. */
static inline bool precision_is_narrow(Precision precision) {
    return precision != PRECISION_FULL && precision != PRECISION_INT8_ACTIVATIONS;
}
