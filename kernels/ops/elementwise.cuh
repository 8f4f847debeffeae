/* Functions of one or two elements, for the elementwise kernels and for epilogues. */
#pragma once

#include "kernels/elements.cuh"

DEVICE float sigmoid(float x) {
    return 1 / (1 + expf(-x));
}

DEVICE float softplus(float x) {
    return greater_of(x, 0) + log1pf(expf(-fabsf(x)));
}

DEVICE float hard_sigmoid(float x, float slope, float offset) {
    return lesser_of(greater_of(slope * x + offset, 0), 1);
}

DEVICE float gelu(float x, bool by_tanh) {
    const float root_of_half = 0.70710678F;
    const float root_of_two_over_pi = 0.79788456F;
    float odd =
        by_tanh ? tanhf(root_of_two_over_pi * (x + 0.044715F * x * x * x)) : erff(root_of_half * x);
    return 0.5F * x * (1 + odd);
}

DEVICE float floored_remainder(float x, float y) {
    float rest = fmodf(x, y);
    if (rest == 0)
        return copysignf(0, y);
    return (rest < 0) != (y < 0) ? rest + y : rest;
}

DEVICE_CALLED float calculate(Function function, float first, float second, float x, float y) {
    switch (function) {
    case FUNCTION_ABS:
        return fabsf(x);
    case FUNCTION_NEG:
        return -x;
    case FUNCTION_SIGN:
        return x > 0 ? 1 : x < 0 ? -1 : x;
    case FUNCTION_CEIL:
        return ceilf(x);
    case FUNCTION_FLOOR:
        return floorf(x);
    case FUNCTION_ROUND:
        return rintf(x);
    case FUNCTION_RECIPROCAL:
        return 1 / x;
    case FUNCTION_SQRT:
        return sqrtf(x);
    case FUNCTION_EXP:
        return expf(x);
    case FUNCTION_LOG:
        return logf(x);
    case FUNCTION_EXPM1:
        return expm1f(x);
    case FUNCTION_LOG1P:
        return log1pf(x);
    case FUNCTION_ERF:
        return erff(x);
    case FUNCTION_SIN:
        return sinf(x);
    case FUNCTION_COS:
        return cosf(x);
    case FUNCTION_TAN:
        return tanf(x);
    case FUNCTION_ASIN:
        return asinf(x);
    case FUNCTION_ACOS:
        return acosf(x);
    case FUNCTION_ATAN:
        return atanf(x);
    case FUNCTION_SINH:
        return sinhf(x);
    case FUNCTION_COSH:
        return coshf(x);
    case FUNCTION_TANH:
        return tanhf(x);
    case FUNCTION_ASINH:
        return asinhf(x);
    case FUNCTION_ACOSH:
        return acoshf(x);
    case FUNCTION_ATANH:
        return atanhf(x);
    case FUNCTION_IS_NAN:
        return isnan(x) ? 1 : 0;
    case FUNCTION_IS_INF:
        return !isinf(x) ? 0 : x < 0 ? first : second;
    case FUNCTION_RELU:
        return greater_of(x, 0);
    case FUNCTION_CLIP:
        x = x < first ? first : x;
        return x > second ? second : x;
    case FUNCTION_SIGMOID:
        return sigmoid(x);
    case FUNCTION_LEAKY_RELU:
        return x < 0 ? first * x : x;
    case FUNCTION_ELU:
        return x < 0 ? first * expm1f(x) : x;
    case FUNCTION_SELU:
        return second * (x > 0 ? x : first * expm1f(x));
    case FUNCTION_CELU:
        return x > 0 ? x : first * expm1f(x / first);
    case FUNCTION_GELU:
        return gelu(x, first != 0);
    case FUNCTION_HARD_SIGMOID:
        return hard_sigmoid(x, first, second);
    case FUNCTION_HARD_SWISH:
        return x * hard_sigmoid(x, 1.0F / 6, 0.5F);
    case FUNCTION_MISH:
        return x * tanhf(softplus(x));
    case FUNCTION_SWISH:
        return x * sigmoid(first * x);
    case FUNCTION_SOFTPLUS:
        return softplus(x);
    case FUNCTION_SOFTSIGN:
        return x / (1 + fabsf(x));
    case FUNCTION_SHRINK:
        return x < -first ? x + second : x > first ? x - second : 0;
    case FUNCTION_THRESHOLDED_RELU:
        return x > first ? x : 0;
    case FUNCTION_AFFINE:
        return first * x + second;
    case FUNCTION_SCALED_TANH:
        return first * tanhf(second * x);
    case FUNCTION_SHARE:
        return x / first;
    case FUNCTION_ADD:
        return x + y;
    case FUNCTION_SUB:
        return x - y;
    case FUNCTION_MUL:
        return x * y;
    case FUNCTION_DIV:
        return x / y;
    case FUNCTION_POW:
        return powf(x, y);
    case FUNCTION_MOD:
        return first != 0 ? fmodf(x, y) : floored_remainder(x, y);
    case FUNCTION_MIN:
        return lesser_of(x, y);
    case FUNCTION_MAX:
        return greater_of(x, y);
    case FUNCTION_PRELU:
        return x < 0 ? x * y : x;
    case FUNCTION_EQUAL:
        return x == y ? 1 : 0;
    case FUNCTION_LESS:
        return x < y ? 1 : 0;
    case FUNCTION_LESS_OR_EQUAL:
        return x <= y ? 1 : 0;
    case FUNCTION_GREATER:
        return x > y ? 1 : 0;
    case FUNCTION_GREATER_OR_EQUAL:
        return x >= y ? 1 : 0;
    default:
        return x;
    }
}

/* `y` is ignored by a function of one operand. */
DEVICE float apply_formula(const Formula *formula, float x, float y) {
    if (formula->function == FUNCTION_NONE)
        return x;
    return calculate(formula->function,
                     formula->low.address ? load_real(formula->low, 0) : formula->first,
                     formula->high.address ? load_real(formula->high, 0) : formula->second, x, y);
}
