/* The part of CUDA that our kernels use, for clang compiling them as C. */
#pragma once

#include <math.h>

#include "gpu/source/half.h"
#include "gpu/source/threads.h"

#define KERNEL static void
#define DEVICE_CALLED static
#ifdef SIM_TRACED
#include "gpu/source/traced.h"

/* Inlined, so that the checker can tell a helper's caller from the line tables alone. */
#define DEVICE static inline __attribute__((always_inline))

/* A pointer to the array's first element or row, in memory that the checker watches. */
#define SHARED(Type, name, extents)                                                                \
    static TracedArray name##_array;                                                               \
    __typeof__(&(*(Type(*) extents)0)[0]) name = traced_shared(&name##_array, sizeof(Type extents))
#else
#define DEVICE static inline

/* A plain static, which ASan can guard. Blocks run one after another, and each finds it poisoned.
 */
#define SHARED(Type, name, extents)                                                                \
    static Type name extents;                                                                      \
    static uint64_t name##_block;                                                                  \
    sim_share(name, sizeof name, &name##_block)
#endif

#define threadIdx (sim_position.thread)
#define blockIdx (sim_position.block)
#define blockDim (sim_position.block_size)
#define gridDim (sim_position.grid_size)

#define __syncthreads() sim_barrier(SIM_HERE)
#define __shfl_xor_sync(mask, value, distance) sim_shuffle(mask, value, distance, SIM_HERE)

/* A vector type, unlike a struct, has its alignment checked by UBSan. */
typedef float float4 __attribute__((ext_vector_type(4)));

/* clang 14 has no 16-bit float type, so a half is its bits. */
#define __ushort_as_half(bits) (bits)
#define __half_as_ushort(half) (half)
#define __half2float(half) half_widen(half)
#define __float2half_rn(value) half_narrow(value)

#define __float_as_uint(value) ((FloatBits){.real = (value)}.bits)
#define __uint_as_float(value) ((FloatBits){.bits = (value)}.real)
#define __double2ll_rz(value) saturating_truncate(value)
#define __float2ll_rz(value) saturating_truncate(value)

static inline int64_t saturating_truncate(double value) {
    if (fabs(value) < 0x1p63)
        return (int64_t)value;
    return value > 0 ? INT64_MAX : INT64_MIN;
}
