/* The types of 8 bits and fewer, to and from float32. */
#include "kernels/elements.cuh"

DEVICE int exponent_bias(SmallType type) {
    return (1 << (type.exponent_bits - 1)) - (type.specials != SPECIALS_NAN_FOR_MINUS_ZERO);
}

DEVICE float power_of_two(int exponent) {
    return __uint_as_float(exponent > -127 ? (uint32_t)(exponent + 127) << 23 : 1U << 22);
}

/* The code of the largest finite magnitude. */
DEVICE uint32_t top_code(SmallType type) {
    uint32_t ones = (1U << (type.bits - 1)) - 1;
    return type.specials == SPECIALS_IEEE ? ones - 4
                                          : ones - (type.specials == SPECIALS_NAN_ON_TOP);
}

DEVICE float decode_small(SmallType type, uint32_t code) {
    if (type.exponent_bits == type.bits)
        return code == 0xff ? NAN : power_of_two((int)code - 127);
    int fraction_bits = type.bits - 1 - type.exponent_bits;
    uint32_t sign = 1U << (type.bits - 1);
    uint32_t magnitude = code & (sign - 1);
    /* In float32's fields, the subnormals of both line up, and only the bias differs. */
    float value = __uint_as_float(magnitude << (23 - fraction_bits)) *
                  power_of_two(127 - exponent_bias(type));
    if (magnitude > top_code(type))
        value = type.specials == SPECIALS_IEEE && magnitude == top_code(type) + 1 ? INFINITY : NAN;
    if (type.specials == SPECIALS_NAN_FOR_MINUS_ZERO && code == sign)
        return NAN;
    return code & sign ? -value : value;
}

DEVICE uint32_t encode_power(Narrowing narrowing, float value) {
    uint32_t bits = __float_as_uint(fabsf(value));
    uint32_t half = bits >> 23 ? 0x400000 : 0x200000;
    uint32_t rest = (bits & 0x7fffff) - (bits >> 23 ? 0 : 0x400000);
    if (isnan(value) || bits < 0x400000 || bits > 0x7f000000)
        return isnan(value) || !narrowing.saturates ? 0xff : bits < 0x400000 ? 0 : 0xfe;
    return (bits >> 23) + (narrowing.mode == ROUND_UP
                               ? rest > 0
                               : narrowing.mode == ROUND_NEAREST && rest >= half);
}

/* Searches the magnitudes, which rise with their codes. */
DEVICE uint32_t encode_small(SmallType type, Narrowing narrowing, float value) {
    if (type.exponent_bits == type.bits)
        return encode_power(narrowing, value);
    uint32_t sign = 1U << (type.bits - 1);
    uint32_t top = top_code(type);
    uint32_t nan = type.specials == SPECIALS_NAN_FOR_MINUS_ZERO ? sign : sign - 1;
    if (isnan(value))
        return nan;
    uint32_t code = 0;
    for (uint32_t step = sign / 2; step > 0; step /= 2)
        if (code + step <= top && decode_small(type, code + step) <= fabsf(value))
            code += step;
    float below = decode_small(type, code);
    float gap =
        code < top ? decode_small(type, code + 1) - below : below - decode_small(type, code - 1);
    float excess = 2 * (fabsf(value) - below);
    code += excess > gap || (excess == gap && code % 2 != 0);
    if (code > top && (narrowing.saturates || type.specials == SPECIALS_NONE))
        code = top;
    if (type.specials == SPECIALS_NAN_FOR_MINUS_ZERO && code % sign == 0)
        return code;
    return __float_as_uint(value) >> 31 ? code | sign : code;
}

KERNEL widen_small(const SmallParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads())
        store_real(params.output, i,
                   decode_small(params.type, (uint32_t)load_integer(params.input, i)));
}

/* From any type. An integer wraps. */
KERNEL narrow_small(const SmallParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads()) {
        if (params.type.exponent_bits > 0) {
            store_integer(
                params.output, i,
                encode_small(params.type, params.narrowing, load_number(params.input, i)));
            continue;
        }
        int64_t whole = holds_reals(params.input) ? __float2ll_rz(load_real(params.input, i))
                                                  : load_integer(params.input, i);
        int64_t span = (int64_t)1 << params.type.bits;
        whole &= span - 1;
        store_integer(params.output, i,
                      params.output.element == ELEMENT_INT8 && whole >= span / 2 ? whole - span
                                                                                 : whole);
    }
}
