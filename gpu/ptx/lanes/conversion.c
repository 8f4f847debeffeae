/* The conversions that are common. instructions/conversion.c does the rest, more slowly. */
#include "gpu/ptx/lanes/rows.h"

INLINE int32_t saturated(float whole) {
    float inside = whole >= -0x1p31F && whole < 0x1p31F ? whole : 0;
    return whole >= 0x1p31F ? INT32_MAX : whole < -0x1p31F ? INT32_MIN : (int32_t)inside;
}

#define RESIZE(X, D, A) X(cvt_##D##_##A, "cvt." #D "." #A, (D, A), a, DEPENDS_AS_COPY)

#define FROM_INTEGER(X, A)                                                                         \
    RESIZE(X, u8, A)                                                                               \
    RESIZE(X, u16, A)                                                                              \
    RESIZE(X, u32, A)                                                                              \
    RESIZE(X, u64, A)                                                                              \
    RESIZE(X, s8, A)                                                                               \
    RESIZE(X, s16, A)                                                                              \
    RESIZE(X, s32, A)                                                                              \
    RESIZE(X, s64, A)                                                                              \
    X(cvt_f32_##A, "cvt.rn.f32." #A, (f32, A), a)                                                  \
    X(cvt_f64_##A, "cvt.rn.f64." #A, (f64, A), a)

#define WHOLE(X, T, ftz, mode, round)                                                              \
    X(cvt_##mode##_##T, "cvt." #mode ftz ".f32.f32", (T, T), round(a))                             \
    X(cvt_##mode##_s32_##T, "cvt." #mode ftz ".s32.f32", (s32, T), saturated(round(a)))

#define FROM_SINGLE(X, T, ftz)                                                                     \
    WHOLE(X, T, ftz, rni, rintf)                                                                   \
    WHOLE(X, T, ftz, rzi, truncf)                                                                  \
    WHOLE(X, T, ftz, rmi, floorf)                                                                  \
    WHOLE(X, T, ftz, rpi, ceilf)                                                                   \
    X(cvt_sat_##T, "cvt.sat" ftz ".f32.f32", (T, T), SATURATED(a))                                 \
    X(cvt_f64_##T, "cvt" ftz ".f64.f32", (f64, T), a)                                              \
    X(cvt_##T##_f64, "cvt.rn" ftz ".f32.f64", (T, f64), a)

#define VECTOR_ROWS(X)                                                                             \
    FROM_INTEGER(X, u8)                                                                            \
    FROM_INTEGER(X, u16)                                                                           \
    FROM_INTEGER(X, u32)                                                                           \
    FROM_INTEGER(X, u64)                                                                           \
    FROM_INTEGER(X, s8)                                                                            \
    FROM_INTEGER(X, s16)                                                                           \
    FROM_INTEGER(X, s32)                                                                           \
    FROM_INTEGER(X, s64)                                                                           \
    FROM_SINGLE(X, f32, "")                                                                        \
    FROM_SINGLE(X, z32, ".ftz")                                                                    \
    X(cvt_f16_f32, "cvt.rn.f16.f32", (f16, f32), a)                                                \
    X(cvt_f32_f16, "cvt.f32.f16", (f32, f16), a)                                                   \
    X(cvt_bf16_f32, "cvt.rn.bf16.f32", (bf16, f32), a)                                             \
    X(cvt_f32_bf16, "cvt.f32.bf16", (f32, bf16), a)

#define SCALAR_ROWS(X)

DEFINE_FAMILY(conversion_family, VECTOR_ROWS, SCALAR_ROWS);
