#include "graph/types/small_float.h"

#include <math.h>

/* Magnitudes are in the order of their bits, so that rounding up carries into the exponent. */
typedef struct {
    int fraction_bits;
    int bias;
    unsigned sign;     /* the bit; 0 if it has none */
    unsigned largest;  /* the bits of the largest finite magnitude */
    unsigned nan;      /* 0 if it has none; the sign alone if it has no -0 */
    unsigned infinity; /* 0 if it has none */
} Encoding;

static const Encoding encodings[DTYPE_LIMIT] = {
    [DTYPE_FLOAT8_E4M3FN] = {3, 7, 0x80, 0x7e, 0x7f},
    [DTYPE_FLOAT8_E4M3FNUZ] = {3, 8, 0x80, 0x7f, 0x80},
    [DTYPE_FLOAT8_E5M2] = {2, 15, 0x80, 0x7b, 0x7f, 0x7c},
    [DTYPE_FLOAT8_E5M2FNUZ] = {2, 16, 0x80, 0x7f, 0x80},
    [DTYPE_FLOAT8_E8M0] = {0, 127, 0, 0xfe, 0xff},
    [DTYPE_FLOAT6_E2M3] = {3, 1, 0x20, 0x1f},
    [DTYPE_FLOAT6_E3M2] = {2, 3, 0x20, 0x1f},
    [DTYPE_FLOAT4_E2M1] = {1, 1, 0x08, 0x07},
};

bool small_float_has_nan(DType dtype) {
    return encodings[dtype].nan != 0;
}

double small_float_value(DType dtype, uint8_t bits) {
    const Encoding *type = &encodings[dtype];
    unsigned magnitude = bits & (type->sign - 1);
    double sign = bits & type->sign ? -1 : 1;
    if (type->nan && (bits == type->nan || magnitude > type->largest))
        return type->infinity && magnitude == type->infinity ? sign * INFINITY : NAN;
    if (!type->sign)
        return ldexp(1, bits - type->bias);
    unsigned binade = magnitude >> type->fraction_bits;
    binade -= binade > 0;
    return sign * ldexp(magnitude - (binade << type->fraction_bits),
                        (int)binade + 1 - type->bias - type->fraction_bits);
}

static unsigned round_magnitude(const Encoding *type, double magnitude) {
    if (magnitude > 0x1p128)
        return type->largest + 1;
    if (!type->sign)
        return magnitude < 0x1p-127 ? 0
                                    : (unsigned)(ilogb(magnitude) + type->bias +
                                                 (magnitude >= ldexp(1.5, ilogb(magnitude))));
    int least = 1 - type->bias;
    int exponent = magnitude < ldexp(1, least) ? least : ilogb(magnitude);
    return ((unsigned)(exponent - least) << type->fraction_bits) +
           (unsigned)lrint(ldexp(magnitude, type->fraction_bits - exponent));
}

uint8_t small_float_bits(DType dtype, double value, bool saturates) {
    const Encoding *type = &encodings[dtype];
    if (isnan(value))
        return (uint8_t)type->nan;
    unsigned magnitude = round_magnitude(type, fabs(value));
    if (magnitude > type->largest)
        magnitude = saturates || !type->nan ? type->largest
                    : type->infinity        ? type->infinity
                                            : type->nan;
    bool has_sign = signbit(value) && (magnitude > 0 || type->nan != type->sign);
    return (uint8_t)(magnitude | (has_sign ? type->sign : 0));
}
