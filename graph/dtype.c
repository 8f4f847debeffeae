#include "graph/dtype.h"
#include "graph/types/small_float.h"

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
    [DTYPE_FLOAT64] = {"float64", 8, .unit_roundoff = 0x1p-53, .largest = DBL_MAX},
    [DTYPE_BFLOAT16] = {"bfloat16", 2, .unit_roundoff = 0x1p-8, .largest = 0x1.fep127},
    [DTYPE_INT8] = {"int8", 1, .lowest = INT8_MIN, .highest = INT8_MAX},
    [DTYPE_INT16] = {"int16", 2, .lowest = INT16_MIN, .highest = INT16_MAX},
    [DTYPE_UINT8] = {"uint8", 1, .highest = UINT8_MAX},
    [DTYPE_UINT16] = {"uint16", 2, .highest = UINT16_MAX},
    [DTYPE_UINT32] = {"uint32", 4, .highest = UINT32_MAX},
    [DTYPE_UINT64] = {"uint64", 8, .highest = UINT64_MAX},
    [DTYPE_FLOAT8_E4M3FN] = {"float8e4m3fn", 1, .unit_roundoff = 0x1p-4, .largest = 448},
    [DTYPE_FLOAT8_E4M3FNUZ] = {"float8e4m3fnuz", 1, .unit_roundoff = 0x1p-4, .largest = 240},
    [DTYPE_FLOAT8_E5M2] = {"float8e5m2", 1, .unit_roundoff = 0x1p-3, .largest = 57344},
    [DTYPE_FLOAT8_E5M2FNUZ] = {"float8e5m2fnuz", 1, .unit_roundoff = 0x1p-3, .largest = 57344},
    [DTYPE_FLOAT8_E8M0] = {"float8e8m0", 1, .unit_roundoff = 0x1p-1, .largest = 0x1p127},
    [DTYPE_FLOAT6_E2M3] = {"float6e2m3", 1, .unit_roundoff = 0x1p-4, .largest = 7.5,
                           .packed_bits = 6},
    [DTYPE_FLOAT6_E3M2] = {"float6e3m2", 1, .unit_roundoff = 0x1p-3, .largest = 28,
                           .packed_bits = 6},
    [DTYPE_FLOAT4_E2M1] = {"float4e2m1", 1, .unit_roundoff = 0x1p-2, .largest = 6,
                           .packed_bits = 4},
    [DTYPE_INT4] = {"int4", 1, .lowest = -8, .highest = 7, .packed_bits = 4},
    [DTYPE_UINT4] = {"uint4", 1, .highest = 15, .packed_bits = 4},
    [DTYPE_INT2] = {"int2", 1, .lowest = -2, .highest = 1, .packed_bits = 2},
    [DTYPE_UINT2] = {"uint2", 1, .highest = 3, .packed_bits = 2},
    [DTYPE_OPAQUE] = {"map, sparse or nested"},
    [DTYPE_STRING] = {"string"},
    [14] = {"complex64"},
    [15] = {"complex128"},
};

const DTypeInfo *dtype_info(DType dtype) {
    return &dtypes[dtype];
}

const char *dtype_name(DType dtype) {
    return dtypes[dtype].name ? dtypes[dtype].name : "unknown";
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
    if (dtype == DTYPE_FLOAT64)
        return value;
    if (dtype_in(dtype, DTYPES_SMALL_FLOAT))
        return small_float_value(dtype, small_float_bits(dtype, value, true));
    if (dtype == DTYPE_BFLOAT16)
        return round_to_bfloat16(value);
    return dtype == DTYPE_FLOAT16 ? half_to_double(half_from_double(value)) : (float)value;
}

int64_t dtype_wrap(DType dtype, int64_t value) {
    if (dtype == DTYPE_BOOL)
        return value != 0;
    unsigned spare = 64 - dtype_bits(dtype);
    uint64_t raised = (uint64_t)value << spare;
    return dtypes[dtype].lowest < 0 ? (int64_t)raised >> spare : (int64_t)(raised >> spare);
}

double dtype_round_integer(DType dtype, Wide value) {
    uint64_t magnitude = (uint64_t)(value < 0 ? -value : value);
    /* The bits that double cannot hold become one sticky bit, so that they still break a tie. */
    const uint64_t low_bits = 0xfff;
    if (dtype != DTYPE_FLOAT64 && magnitude >> 53 && magnitude & low_bits)
        magnitude = (magnitude & ~low_bits) | (low_bits + 1);
    return dtype_round(dtype, value < 0 ? -(double)magnitude : (double)magnitude);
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
