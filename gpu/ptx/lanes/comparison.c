#include "gpu/ptx/lanes/rows.h"

#define COMPARISON(X, T, suffix, name, expression)                                                 \
    X(name##_##T, "setp." #name suffix, (pred, T, T), expression)

#define ORDERED(X, T, suffix)                                                                      \
    COMPARISON(X, T, suffix, eq, a == b)                                                           \
    COMPARISON(X, T, suffix, lt, a < b)                                                            \
    COMPARISON(X, T, suffix, le, a <= b)                                                           \
    COMPARISON(X, T, suffix, gt, a > b)                                                            \
    COMPARISON(X, T, suffix, ge, a >= b)

#define INTEGERS(X, T) ORDERED(X, T, "." #T) COMPARISON(X, T, "." #T, ne, a != b)

#define UNSIGNED(X, T)                                                                             \
    INTEGERS(X, T)                                                                                 \
    COMPARISON(X, T, "." #T, lo, a < b)                                                            \
    COMPARISON(X, T, "." #T, ls, a <= b)                                                           \
    COMPARISON(X, T, "." #T, hi, a > b)                                                            \
    COMPARISON(X, T, "." #T, hs, a >= b)

#define FLOATS(X, T, suffix)                                                                       \
    ORDERED(X, T, suffix)                                                                          \
    COMPARISON(X, T, suffix, ne, islessgreater(a, b))                                              \
    COMPARISON(X, T, suffix, equ, !islessgreater(a, b))                                            \
    COMPARISON(X, T, suffix, neu, a != b)                                                          \
    COMPARISON(X, T, suffix, ltu, !(a >= b))                                                       \
    COMPARISON(X, T, suffix, leu, !(a > b))                                                        \
    COMPARISON(X, T, suffix, gtu, !(a <= b))                                                       \
    COMPARISON(X, T, suffix, geu, !(a < b))                                                        \
    COMPARISON(X, T, suffix, num, !isunordered(a, b))                                              \
    COMPARISON(X, T, suffix, nan, isunordered(a, b))

#define VECTOR_ROWS(X)                                                                             \
    UNSIGNED(X, u16)                                                                               \
    UNSIGNED(X, u32)                                                                               \
    UNSIGNED(X, u64)                                                                               \
    INTEGERS(X, s16)                                                                               \
    INTEGERS(X, s32)                                                                               \
    INTEGERS(X, s64)                                                                               \
    FLOATS(X, f32, ".f32")                                                                         \
    FLOATS(X, z32, ".ftz.f32")                                                                     \
    FLOATS(X, f64, ".f64")

#define SCALAR_ROWS(X)                                                                             \
    FLOATS(X, f16, ".f16")                                                                         \
    FLOATS(X, z16, ".ftz.f16")                                                                     \
    FLOATS(X, bf16, ".bf16")

DEFINE_FAMILY(comparison_family, VECTOR_ROWS, SCALAR_ROWS);
