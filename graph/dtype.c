#include "graph/dtype.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <strings.h>

static const DTypeInfo dtypes[DTYPE_LIMIT] = {
    [DTYPE_NONE] = {"undefined"},
    [DTYPE_FLOAT32] = {"float32", 4, .unit_roundoff = 0x1p-24, .largest = FLT_MAX},
    [DTYPE_FLOAT16] = {"float16", 2, .unit_roundoff = 0x1p-11, .largest = 65504},
    [DTYPE_INT32] = {"int32", 4, .lowest = INT32_MIN, .highest = INT32_MAX},
    [DTYPE_INT64] = {"int64", 8, .lowest = INT64_MIN, .highest = INT64_MAX},
    [DTYPE_BOOL] = {"bool", 1, .lowest = 0, .highest = 1},
    [2] = {"uint8"},
    [3] = {"int8"},
    [4] = {"uint16"},
    [5] = {"int16"},
    [8] = {"string"},
    [11] = {"float64"},
    [12] = {"uint32"},
    [13] = {"uint64"},
    [14] = {"complex64"},
    [15] = {"complex128"},
    [DTYPE_BFLOAT16] = {"bfloat16"},
};

const DTypeInfo *dtype_info(DType dtype) {
    return &dtypes[dtype];
}

const char *dtype_name(DType dtype) {
    return dtypes[dtype].name ? dtypes[dtype].name : "8-bit-float or sub-byte";
}

DType dtype_named(const char *name) {
    for (DType dtype = 0; dtype < DTYPE_LIMIT; dtype++)
        if (dtype_in(dtype, DTYPES_ALL) && strcasecmp(dtypes[dtype].name, name) == 0)
            return dtype;
    return DTYPE_NONE;
}

static double round_to_bfloat16(double value) {
    if (!isfinite(value) || value == 0)
        return value;
    int exponent = ilogb(value);
    double step = ldexp(1, (exponent < FLT_MIN_EXP - 1 ? FLT_MIN_EXP - 1 : exponent) - 7);
    return (float)(rint(value / step) * step);
}

double dtype_round(DType dtype, double value) {
    if (dtype == DTYPE_BFLOAT16)
        return round_to_bfloat16(value);
    return dtype == DTYPE_FLOAT16 ? half_to_double(half_from_double(value)) : (float)value;
}

int64_t dtype_wrap(DType dtype, int64_t value) {
    if (dtype == DTYPE_BOOL)
        return value != 0;
    return dtype == DTYPE_INT32 ? (int32_t)value : value;
}

double half_to_double(uint16_t bits) {
    int exponent = bits >> 10 & 0x1f;
    int fraction = bits & 0x3ff;
    double magnitude = fraction * 0x1p-24;
    if (exponent == 0x1f)
        magnitude = fraction ? NAN : INFINITY;
    else if (exponent > 0)
        magnitude = (fraction + 0x400) * 0x1p-25 * (double)(1U << exponent);
    return bits & 0x8000 ? -magnitude : magnitude;
}

uint16_t half_from_double(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    unsigned sign = bits >> 48 & 0x8000;
    double magnitude = fabs(value);
    if (isnan(value))
        return (uint16_t)(sign | 0x7e00);
    if (magnitude >= 65520)
        return (uint16_t)(sign | 0x7c00);
    int exponent = (int)(bits >> 52 & 0x7ff) - 1023;
    unsigned binade = exponent < -14 ? 0 : (unsigned)(exponent + 14);
    /* A fraction that rounds up to 2048 carries into the exponent, as it should. */
    unsigned steps = (unsigned)lrint(magnitude * 0x1p24 / (double)(1U << binade));
    return (uint16_t)(sign | ((binade << 10) + steps));
}
