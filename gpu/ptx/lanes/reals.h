/* The bits of floats, and the rules for them that several instructions share. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include "gpu/source/half.h"

#define INLINE static inline __attribute__((always_inline))

enum { F32_NAN = 0x7fffffff, HALF_CANONICAL_NAN = 0x7fff };

typedef union {
    double real;
    uint64_t bits;
} DoubleBits;

INLINE float float_of(uint32_t bits) {
    return (FloatBits){.bits = bits}.real;
}

INLINE uint32_t bits_of_float(float value) {
    return (FloatBits){value}.bits;
}

INLINE double double_of(uint64_t bits) {
    return (DoubleBits){.bits = bits}.real;
}

INLINE uint64_t bits_of_double(double value) {
    return (DoubleBits){value}.bits;
}

/* Arithmetic in float32 gives only one NaN. */
INLINE uint32_t canonical_bits(float value) {
    return isnan(value) ? F32_NAN : bits_of_float(value);
}

INLINE uint32_t f32_flush(uint32_t bits) {
    return bits & 0x7f800000 ? bits : bits & 0x80000000;
}

INLINE uint32_t f16_flush(uint32_t bits) {
    return bits & HALF_INFINITY ? bits : bits & HALF_SIGN;
}

INLINE float f16_widen(uint32_t bits) {
    return half_widen((uint16_t)bits);
}

INLINE uint32_t f16_narrow(float value) {
    return isnan(value) ? HALF_CANONICAL_NAN : half_narrow(value);
}

INLINE float bf16_widen(uint32_t bits) {
    return float_of(bits << 16);
}

INLINE uint32_t bf16_narrow(float value) {
    uint32_t bits = bits_of_float(value);
    return isnan(value) ? HALF_CANONICAL_NAN : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

/* Rounds to the neighbour whose last bit is set, unless it is exact. To round that again, to fewer
 * bits, is then the same as to round once. */
INLINE float float_to_odd(double value) {
    float rounded = (float)value;
    uint32_t toward_zero = bits_of_float(rounded) - (fabsf(rounded) > fabs(value));
    return isnan(value) ? NAN : float_of(toward_zero | (rounded != value));
}

/* a * b + c, fit to be rounded to a 16-bit float. */
INLINE float half_fma(float a, float b, float c) {
    double product = (double)a * b;
    double sum = product + c;
    double taken = sum - product;
    double error = (product - (sum - taken)) + (c - taken);
    uint64_t odd = (bits_of_double(sum) - ((error < 0) != (sum < 0))) | 1;
    return float_to_odd(error < 0 || error > 0 ? double_of(odd) : sum);
}

/* Both pass over a NaN, and put -0 below +0. */
#define LESSER(a, b) (isnan(b) || (a) < (b) || ((a) == (b) && copysign(1, a) < 0) ? (a) : (b))
#define GREATER(a, b) (isnan(b) || (a) > (b) || ((a) == (b) && copysign(1, a) > 0) ? (a) : (b))
#define OR_NAN(a, b, result) (isnan(a) || isnan(b) ? NAN : (result))

INLINE float with_product_sign(float magnitude, float a, float b) {
    return float_of(bits_of_float(magnitude) | ((bits_of_float(a) ^ bits_of_float(b)) & 1U << 31));
}

/* The forms of min or max for one type. */
#define EXTREME_ROWS(X, name, PICK, T, suffix)                                                     \
    X(name##_##T, #name suffix, (T, T, T), PICK(a, b))                                             \
    X(name##_nan_##T, #name ".NaN" suffix, (T, T, T), OR_NAN(a, b, PICK(a, b)))                    \
    X(name##_xorsign_##T, #name ".xorsign.abs" suffix, (T, T, T),                                  \
      with_product_sign(PICK(fabsf(a), fabsf(b)), a, b))                                           \
    X(name##_nan_xorsign_##T, #name ".NaN.xorsign.abs" suffix, (T, T, T),                          \
      OR_NAN(a, b, with_product_sign(PICK(fabsf(a), fabsf(b)), a, b)))

#define SATURATED(a) ((a) > 1 ? 1 : (a) > 0 ? (a) : 0)
