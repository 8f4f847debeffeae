/* CUDA's conversions of float16. They are apart from the reference's, which they are held against.
 */
#pragma once

#include <stdint.h>

typedef union {
    float real;
    uint32_t bits;
} FloatBits;

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_NAN = 0x7e00, HALF_DROPPED_BITS = 13 };

static inline float half_widen(uint16_t half) {
    uint32_t magnitude = half & (HALF_SIGN - 1U);
    FloatBits wide = {.bits = magnitude << HALF_DROPPED_BITS};
    if (magnitude >= HALF_INFINITY)
        wide.bits = magnitude == HALF_INFINITY ? 0x7f800000 : 0x7fc00000;
    else if (magnitude < 0x400)
        wide.real = (float)magnitude * 0x1p-24F;
    else
        wide.bits += (127 - 15) << 23;
    wide.bits |= (uint32_t)(half & HALF_SIGN) << 16;
    return wide.real;
}

/* Rounds to nearest, ties to even. */
static inline uint16_t half_narrow(float value) {
    FloatBits wide = {value};
    uint32_t sign = wide.bits >> 16 & HALF_SIGN;
    wide.bits &= 0x7fffffff;
    if (!(wide.real < 0x1p16F))
        return (uint16_t)(sign | (wide.bits > 0x7f800000 ? HALF_NAN : HALF_INFINITY));
    /* Above one half, float32 steps by the least subnormal of float16. */
    if (wide.real < 0x1p-14F)
        return (uint16_t)(sign | ((FloatBits){wide.real + 0.5F}.bits & 0x7ff));
    uint32_t rounded = wide.bits + 0xfff + (wide.bits >> HALF_DROPPED_BITS & 1);
    return (uint16_t)(sign | (rounded - ((127 - 15) << 23)) >> HALF_DROPPED_BITS);
}
