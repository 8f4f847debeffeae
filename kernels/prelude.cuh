/* What every kernel uses. Kernels keep to the C that both nvcc and clang accept, and call only the
 * float forms of math functions: exp(x) is double in C and float in CUDA. */
#pragma once

#include <math.h>

#include "kernels/kernel_list.h"

#ifdef __CUDACC__
#include <cuda_fp16.h>
#define KERNEL extern "C" __global__ void
#define DEVICE static __device__ __forceinline__
#define SHARED(Type, name, extents) __shared__ Type name extents
#else
#include "kernels/sim/shim.h"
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

DEVICE float load_real(Array array, int64_t index) {
    if (array.element == ELEMENT_HALF)
        return __half2float(__ushort_as_half(((const uint16_t *)array.address)[index]));
    return ((const float *)array.address)[index];
}

DEVICE void store_real(Array array, int64_t index, float value) {
    if (array.element == ELEMENT_HALF)
        ((uint16_t *)array.address)[index] = __half_as_ushort(__float2half_rn(value));
    else
        ((float *)array.address)[index] = value;
}

/* Of a float type, this loads the bits, which store_integer puts back unchanged. */
DEVICE int64_t load_integer(Array array, int64_t index) {
    if (array.element == ELEMENT_INT64)
        return ((const int64_t *)array.address)[index];
    if (array.element == ELEMENT_HALF)
        return ((const uint16_t *)array.address)[index];
    if (array.element == ELEMENT_BOOL)
        return ((const uint8_t *)array.address)[index] != 0;
    return ((const int32_t *)array.address)[index];
}

DEVICE void store_integer(Array array, int64_t index, int64_t value) {
    if (array.element == ELEMENT_INT64)
        ((int64_t *)array.address)[index] = value;
    else if (array.element == ELEMENT_HALF)
        ((uint16_t *)array.address)[index] = (uint16_t)value;
    else if (array.element == ELEMENT_BOOL)
        ((uint8_t *)array.address)[index] = value != 0;
    else
        ((int32_t *)array.address)[index] = (int32_t)value;
}

DEVICE bool holds_reals(Array array) {
    return array.element == ELEMENT_FLOAT || array.element == ELEMENT_HALF;
}

/* Unsigned, so that overflow wraps in C as it does on a GPU. */
DEVICE int64_t wrapping_add(int64_t left, int64_t right) {
    return (int64_t)((uint64_t)left + (uint64_t)right);
}

DEVICE int64_t wrapping_multiply(int64_t left, int64_t right) {
    return (int64_t)((uint64_t)left * (uint64_t)right);
}
