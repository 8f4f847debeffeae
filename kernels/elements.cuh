/* Loading and storing elements of any type. Floats are computed as float, and integers as int64_t.
 */
#pragma once

#include "kernels/prelude.cuh"

DEVICE bool holds_reals(Array array) {
    return array.element <= ELEMENT_BFLOAT;
}

DEVICE float widen_real(Element element, uint16_t bits) {
    return element == ELEMENT_HALF ? __half2float(__ushort_as_half(bits))
                                   : __uint_as_float((uint32_t)bits << 16);
}

DEVICE uint16_t narrow_real(Element element, float value) {
    if (element == ELEMENT_HALF)
        return __half_as_ushort(__float2half_rn(value));
    uint32_t bits = __float_as_uint(value);
    /* Rounding would carry a NaN's payload into its sign. */
    return (uint16_t)(isnan(value) ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

/* The nearest value of a float type. */
DEVICE float round_real(Element element, float value) {
    return element == ELEMENT_FLOAT ? value : widen_real(element, narrow_real(element, value));
}

DEVICE float load_real(Array array, int64_t index) {
    if (array.element == ELEMENT_FLOAT)
        return ((const float *)array.address)[index];
    return widen_real(array.element, ((const uint16_t *)array.address)[index]);
}

DEVICE void store_real(Array array, int64_t index, float value) {
    if (array.element == ELEMENT_FLOAT)
        ((float *)array.address)[index] = value;
    else
        ((uint16_t *)array.address)[index] = narrow_real(array.element, value);
}

/* Of a float type, this loads the bits, which store_integer puts back unchanged. */
DEVICE int64_t load_integer(Array array, int64_t index) {
    switch (array.element) {
    case ELEMENT_INT64:
        return ((const int64_t *)array.address)[index];
    case ELEMENT_FLOAT:
    case ELEMENT_INT32:
        return ((const int32_t *)array.address)[index];
    case ELEMENT_UINT32:
        return ((const uint32_t *)array.address)[index];
    case ELEMENT_INT16:
        return ((const int16_t *)array.address)[index];
    case ELEMENT_INT8:
        return ((const int8_t *)array.address)[index];
    case ELEMENT_UINT8:
        return ((const uint8_t *)array.address)[index];
    case ELEMENT_BOOL:
        return ((const uint8_t *)array.address)[index] != 0;
    default:
        return ((const uint16_t *)array.address)[index];
    }
}

/* Wraps into the type's range. */
DEVICE void store_integer(Array array, int64_t index, int64_t value) {
    switch (array.element) {
    case ELEMENT_INT64:
        ((int64_t *)array.address)[index] = value;
        break;
    case ELEMENT_FLOAT:
    case ELEMENT_INT32:
    case ELEMENT_UINT32:
        ((uint32_t *)array.address)[index] = (uint32_t)value;
        break;
    case ELEMENT_INT8:
    case ELEMENT_UINT8:
        ((uint8_t *)array.address)[index] = (uint8_t)value;
        break;
    case ELEMENT_BOOL:
        ((uint8_t *)array.address)[index] = value != 0;
        break;
    default:
        ((uint16_t *)array.address)[index] = (uint16_t)value;
    }
}

/* An element of any type as a float. */
DEVICE float load_number(Array array, int64_t index) {
    return holds_reals(array) ? load_real(array, index) : (float)load_integer(array, index);
}

/* Stores a float as Cast does. */
DEVICE void store_number(Array array, int64_t index, float value) {
    if (holds_reals(array))
        store_real(array, index, value);
    else
        store_integer(array, index,
                      array.element == ELEMENT_BOOL ? value != 0 : __float2ll_rz(value));
}

/* An integer that is ordered as the element is. The two zeros are equal, and NaN is above all. */
DEVICE int64_t load_order(Array array, int64_t index) {
    if (!holds_reals(array))
        return load_integer(array, index);
    float value = load_real(array, index);
    int64_t magnitude = __float_as_uint(fabsf(value));
    return isnan(value) ? INT32_MAX : value < 0 ? -magnitude : magnitude;
}

DEVICE float load_operand(const Operand *operand, int64_t index) {
    return load_real(operand->array, layout_offset(&operand->layout, index));
}

DEVICE int64_t load_integer_operand(const Operand *operand, int64_t index) {
    return load_integer(operand->array, layout_offset(&operand->layout, index));
}

/* These two are for an operand that may be left out. */
DEVICE float load_or_zero(Array array, int64_t index) {
    return array.address ? load_real(array, index) : 0;
}

DEVICE void store_if_wanted(Array array, int64_t index, float value) {
    if (array.address)
        store_real(array, index, value);
}
