/* The arithmetic that reductions and pools share. */
#pragma once

#include "kernels/block_reduce.cuh"
#include "kernels/elements.cuh"

DEVICE float reduction_term(const Reduction *reduction, float x) {
    if (reduction->power <= 2)
        return reduction->power == 0 ? x : reduction->power == 1 ? fabsf(x) : x * x;
    return powf(fabsf(x), (float)reduction->power);
}

DEVICE float reduction_result(const Reduction *reduction, float total, int64_t divisor) {
    if (reduction->finish == FINISH_PLAIN)
        return total;
    if (reduction->finish == FINISH_MEAN)
        return total / (float)divisor;
    if (reduction->finish != FINISH_ROOT)
        return logf(total);
    /* In double, since the rounding of 1 / power would grow with the total's exponent. */
    return reduction->power == 2 ? sqrtf(total)
                                 : (float)pow((double)total, 1 / (double)reduction->power);
}
