/* Reductions over a one-dimensional block of whole warps. Every thread gets the result. */
#pragma once

#include "kernels/prelude.cuh"

DEVICE float combine(Combine how, float left, float right) {
    if (how == COMBINE_SUM)
        return left + right;
    if (how == COMBINE_PRODUCT)
        return left * right;
    return how == COMBINE_MAX ? greater_of(left, right) : lesser_of(left, right);
}

DEVICE float combine_identity(Combine how) {
    if (how == COMBINE_SUM || how == COMBINE_PRODUCT)
        return how == COMBINE_SUM ? 0 : 1;
    return how == COMBINE_MAX ? -INFINITY : INFINITY;
}

DEVICE float warp_reduce(Combine how, float value) {
    for (int distance = WARP_THREADS / 2; distance > 0; distance /= 2)
        value = combine(how, value, __shfl_xor_sync(ALL_LANES, value, distance));
    return value;
}

/* A barrier must follow before the next reduction, which writes the same array. */
DEVICE float block_reduce_once(Combine how, float value) {
    SHARED(float, partials, [MAX_BLOCK_THREADS / WARP_THREADS]);
    value = warp_reduce(how, value);
    if (blockDim.x == WARP_THREADS)
        return value;
    if (threadIdx.x % WARP_THREADS == 0)
        partials[threadIdx.x / WARP_THREADS] = value;
    __syncthreads();
    value = partials[0];
    for (unsigned warp = 1; warp < blockDim.x / WARP_THREADS; warp++)
        value = combine(how, value, partials[warp]);
    return value;
}

DEVICE float block_reduce(Combine how, float value) {
    value = block_reduce_once(how, value);
    if (blockDim.x > WARP_THREADS)
        __syncthreads();
    return value;
}
