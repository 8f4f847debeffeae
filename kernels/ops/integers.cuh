/* The elementwise functions on integers and bool. Where the specification leaves a result
 * undefined, they give any value and do not trap. */
#pragma once

#include "kernels/ops/elementwise.cuh"

DEVICE int64_t integer_power(int64_t base, int64_t exponent) {
    if (exponent < 0)
        return base == 1 || base == -1 ? (exponent % 2 != 0 ? base : 1) : 0;
    int64_t power = 1;
    for (; exponent > 0; exponent /= 2, base = wrapping_multiply(base, base))
        if (exponent % 2 != 0)
            power = wrapping_multiply(power, base);
    return power;
}

DEVICE int64_t integer_remainder(int64_t x, int64_t y, bool truncates) {
    int64_t rest = y == 0 || y == -1 ? 0 : x % y;
    return !truncates && rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}

/* A narrower type's own width needs no test: its bits leave when the result is stored. */
DEVICE int64_t shift_bits(int64_t x, int64_t distance, bool rightwards) {
    if (distance < 0 || distance >= 64)
        return rightwards && x < 0 ? -1 : 0;
    return rightwards ? x >> distance : (int64_t)((uint64_t)x << distance);
}

/* A whole `amount` is added exactly, however large `x` is. */
DEVICE int64_t add_real(int64_t x, float amount) {
    return amount == truncf(amount) ? wrapping_add(x, __float2ll_rz(amount))
                                    : __double2ll_rz((double)x + amount);
}

DEVICE_CALLED int64_t calculate_integer(Function function, float first, float second, int64_t x,
                                        int64_t y) {
    switch (function) {
    case FUNCTION_ABS:
        return x < 0 ? wrapping_multiply(x, -1) : x;
    case FUNCTION_NEG:
        return wrapping_multiply(x, -1);
    case FUNCTION_SIGN:
        return (x > 0) - (x < 0);
    case FUNCTION_ERF:
        return __double2ll_rz(erf((double)x));
    case FUNCTION_NOT:
        return x == 0;
    case FUNCTION_BITWISE_NOT:
        return ~x;
    case FUNCTION_RELU:
        return x < 0 ? 0 : x;
    case FUNCTION_SHRINK:
        return (double)x < -first  ? add_real(x, second)
               : (double)x > first ? add_real(x, -second)
                                   : 0;
    case FUNCTION_ADD:
        return wrapping_add(x, y);
    case FUNCTION_SUB:
        return wrapping_add(x, wrapping_multiply(y, -1));
    case FUNCTION_MUL:
        return wrapping_multiply(x, y);
    case FUNCTION_DIV:
        return y == 0 || y == -1 ? wrapping_multiply(x, y) : x / y;
    case FUNCTION_POW:
        return integer_power(x, y);
    case FUNCTION_MOD:
        return integer_remainder(x, y, first != 0);
    case FUNCTION_MIN:
        return x < y ? x : y;
    case FUNCTION_MAX:
        return x > y ? x : y;
    case FUNCTION_PRELU:
        return x < 0 ? wrapping_multiply(x, y) : x;
    case FUNCTION_EQUAL:
        return x == y;
    case FUNCTION_LESS:
        return x < y;
    case FUNCTION_LESS_OR_EQUAL:
        return x <= y;
    case FUNCTION_GREATER:
        return x > y;
    case FUNCTION_GREATER_OR_EQUAL:
        return x >= y;
    case FUNCTION_AND:
        return x & y;
    case FUNCTION_OR:
        return x | y;
    case FUNCTION_XOR:
        return x ^ y;
    case FUNCTION_SHIFT:
        return shift_bits(x, y, first != 0);
    default:
        return x;
    }
}

DEVICE int64_t apply_integer_formula(const Formula *formula, int64_t x, int64_t y) {
    if (formula->low.address)
        x = calculate_integer(FUNCTION_MAX, 0, 0, x, load_integer(formula->low, 0));
    if (formula->high.address)
        x = calculate_integer(FUNCTION_MIN, 0, 0, x, load_integer(formula->high, 0));
    return calculate_integer(formula->function, formula->first, formula->second, x, y);
}
