/* Functions of one element, for the unary kernels and for epilogues. */
#pragma once

#include "kernels/prelude.cuh"

/* Comparisons let a NaN through, where fminf and fmaxf would drop it. */
DEVICE float clip_real(const Activation *activation, float x) {
    if (activation->low.address && x < load_real(activation->low, 0))
        x = load_real(activation->low, 0);
    if (activation->high.address && x > load_real(activation->high, 0))
        x = load_real(activation->high, 0);
    return x;
}

DEVICE float activate(const Activation *activation, float x) {
    switch (activation->function) {
    case UNARY_SQRT:
        return sqrtf(x);
    case UNARY_RELU:
        return x < 0 ? 0 : x;
    case UNARY_SIGMOID:
        return 1 / (1 + expf(-x));
    case UNARY_TANH:
        return tanhf(x);
    case UNARY_CLIP:
        return clip_real(activation, x);
    case UNARY_NONE:
        break;
    }
    return x;
}

DEVICE int64_t activate_integer(const Activation *activation, int64_t x) {
    if (activation->function == UNARY_RELU)
        return x < 0 ? 0 : x;
    if (activation->low.address && x < load_integer(activation->low, 0))
        x = load_integer(activation->low, 0);
    if (activation->high.address && x > load_integer(activation->high, 0))
        x = load_integer(activation->high, 0);
    return x;
}
