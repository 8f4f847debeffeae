/* Arithmetic in float32 and float64. An approximate instruction gives nearly the exact result,
 * which is within its documented error, but is not the bits that a GPU gives. */
#include "gpu/ptx/lanes/rows.h"

/* It multiplies by the reciprocal, which is zero for the largest divisors. */
INLINE float approximate_quotient(float a, float b) {
    return fabsf(b) > 0x1p126F ? a * copysignf(0, b) : a / b;
}

/* The rough forms in float64 read and write only the upper word, and flush subnormals. */
INLINE double upper_word(double value) {
    uint64_t bits = bits_of_double(isnan(value) ? NAN : value);
    return double_of(bits & (bits >> 52 & 0x7ff ? 0xffffffff00000000 : 1ULL << 63));
}

INLINE double rough(double value) {
    return isnan(value) ? double_of(0x7fffffff00000000) : upper_word(value);
}

#define ARITHMETIC(X, T, suffix, f)                                                                \
    X(add_##T, "add" suffix, (T, T, T), a + b)                                                     \
    X(sub_##T, "sub" suffix, (T, T, T), a - b)                                                     \
    X(mul_##T, "mul" suffix, (T, T, T), a *b)                                                      \
    X(div_##T, "div" suffix, (T, T, T), a / b)                                                     \
    X(fma_##T, "fma" suffix, (T, T, T, T), fma##f(a, b, c))                                        \
    X(mad_##T, "mad" suffix, (T, T, T, T), fma##f(a, b, c))                                        \
    X(rcp_##T, "rcp" suffix, (T, T), 1 / a)                                                        \
    X(sqrt_##T, "sqrt" suffix, (T, T), sqrt##f(a))                                                 \
    X(neg_##T, "neg" suffix, (T, T), -a)                                                           \
    X(abs_##T, "abs" suffix, (T, T), fabs##f(a))                                                   \
    X(rsqrt_##T, "rsqrt.approx" suffix, (T, T), 1 / sqrt(a))                                       \
    X(saturate_##T, "saturate" suffix, (T, T), SATURATED(a))

#define SINGLE(X, T, suffix)                                                                       \
    ARITHMETIC(X, T, suffix, f)                                                                    \
    EXTREME_ROWS(X, min, LESSER, T, suffix)                                                        \
    EXTREME_ROWS(X, max, GREATER, T, suffix)                                                       \
    X(div_full_##T, "div.full" suffix, (T, T, T), a / b)                                           \
    X(div_approx_##T, "div.approx" suffix, (T, T, T), approximate_quotient(a, b))                  \
    X(rcp_approx_##T, "rcp.approx" suffix, (T, T), 1 / a)                                          \
    X(sqrt_approx_##T, "sqrt.approx" suffix, (T, T), sqrtf(a))

#define FUNCTIONS(X, T, suffix)                                                                    \
    X(sin_##T, "sin.approx" suffix, (T, T), sinf(a))                                               \
    X(cos_##T, "cos.approx" suffix, (T, T), cosf(a))                                               \
    X(lg2_##T, "lg2.approx" suffix, (T, T), log2f(a))                                              \
    X(ex2_##T, "ex2.approx" suffix, (T, T), exp2f(a))

#define TESTS(X, T)                                                                                \
    X(finite_##T, "testp.finite." #T, (pred, T), isfinite(a))                                      \
    X(infinite_##T, "testp.infinite." #T, (pred, T), isinf(a))                                     \
    X(number_##T, "testp.number." #T, (pred, T), !isnan(a))                                        \
    X(not_number_##T, "testp.notanumber." #T, (pred, T), isnan(a))                                 \
    X(normal_##T, "testp.normal." #T, (pred, T), isnormal(a) || a == 0)                            \
    X(subnormal_##T, "testp.subnormal." #T, (pred, T), fpclassify(a) == FP_SUBNORMAL)

#define VECTOR_ROWS(X)                                                                             \
    SINGLE(X, f32, ".f32")                                                                         \
    SINGLE(X, z32, ".ftz.f32")                                                                     \
    ARITHMETIC(X, f64, ".f64", )                                                                   \
    X(min_f64, "min.f64", (f64, f64, f64), LESSER(a, b))                                           \
    X(max_f64, "max.f64", (f64, f64, f64), GREATER(a, b))                                          \
    X(copysign_f32, "copysign.f32", (r32, r32, r32), (a & 1U << 31) | (b & INT32_MAX))             \
    X(copysign_f64, "copysign.f64", (r64, r64, r64), (a & 1ULL << 63) | (b & INT64_MAX))

#define SCALAR_ROWS(X)                                                                             \
    FUNCTIONS(X, f32, ".f32")                                                                      \
    FUNCTIONS(X, z32, ".ftz.f32")                                                                  \
    TESTS(X, f32)                                                                                  \
    TESTS(X, f64)                                                                                  \
    X(tanh_f32, "tanh.approx.f32", (f32, f32), tanhf(a))                                           \
    X(rcp_rough, "rcp.approx.ftz.f64", (f64, f64), rough(1 / upper_word(a)))                       \
    X(rsqrt_rough, "rsqrt.approx.ftz.f64", (f64, f64), rough(1 / sqrt(upper_word(a))))

DEFINE_FAMILY(float_family, VECTOR_ROWS, SCALAR_ROWS);
