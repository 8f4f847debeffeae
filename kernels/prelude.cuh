/* What every kernel uses. Kernels keep to the C that both nvcc and clang accept, and call only the
 * float forms of math functions: exp(x) is double in C and float in CUDA. */
#pragma once

#include <math.h>

#include "kernels/kernel_list.h"

#ifdef __CUDACC__
#include <cuda_fp16.h>
#define KERNEL extern "C" __global__ void
#define DEVICE static __device__ __forceinline__
/* For a long function that touches no memory. */
#define DEVICE_CALLED static __device__ __noinline__
#define SHARED(Type, name, extents) __shared__ Type name extents
#else
#include "gpu/source/shim.h"
#endif

#define ALL_LANES 0xffffffffU

DEVICE int64_t grid_thread(void) {
    return (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
}

DEVICE int64_t grid_threads(void) {
    return (int64_t)gridDim.x * blockDim.x;
}

DEVICE int64_t layout_offset(const Layout *layout, int64_t index) {
    int64_t offset = 0;
    for (int axis = layout->rank - 1; axis > 0; axis--) {
        offset += index % layout->extents[axis] * layout->strides[axis];
        index /= layout->extents[axis];
    }
    return offset + index * layout->strides[0];
}

/* The first element of a line along the middle axis of [outer, length, inner]. */
DEVICE int64_t line_start(int64_t line, int64_t length, int64_t inner) {
    return line / inner * length * inner + line % inner;
}

/* These let a NaN through, where fminf and fmaxf would drop it. */
DEVICE float lesser_of(float left, float right) {
    return right < left || isnan(right) ? right : left;
}

DEVICE float greater_of(float left, float right) {
    return right > left || isnan(right) ? right : left;
}

/* Unsigned, so that overflow wraps in C as it does on a GPU. */
DEVICE int64_t wrapping_add(int64_t left, int64_t right) {
    return (int64_t)((uint64_t)left + (uint64_t)right);
}

DEVICE int64_t wrapping_multiply(int64_t left, int64_t right) {
    return (int64_t)((uint64_t)left * (uint64_t)right);
}
