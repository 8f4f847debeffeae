/* Arithmetic in float16 and bfloat16. A sum or a product in float32 has enough bits to be rounded
 * again. An instruction on pairs is decoded as two of these. */
#include "gpu/ptx/lanes/rows.h"

#define ARITHMETIC(X, T, suffix)                                                                   \
    X(add_##T, "add" suffix, (T, T, T), a + b)                                                     \
    X(sub_##T, "sub" suffix, (T, T, T), a - b)                                                     \
    X(fma_##T, "fma" suffix, (T, T, T, T), half_fma(a, b, c))                                      \
    X(neg_##T, "neg" suffix, (T, T), -a)                                                           \
    X(abs_##T, "abs" suffix, (T, T), fabsf(a))                                                     \
    X(saturate_##T, "saturate" suffix, (T, T), SATURATED(a))                                       \
    X(relu_##T, "relu" suffix, (T, T), a <= 0 ? 0 : a)

#define EXTREMES(X, T, suffix)                                                                     \
    EXTREME_ROWS(X, min, LESSER, T, suffix)                                                        \
    EXTREME_ROWS(X, max, GREATER, T, suffix)

#define VECTOR_ROWS(X)                                                                             \
    ARITHMETIC(X, f16, ".f16")                                                                     \
    ARITHMETIC(X, z16, ".ftz.f16")                                                                 \
    ARITHMETIC(X, bf16, ".bf16")                                                                   \
    X(mul_f16, "mul.f16", (f16, f16, f16), a *b)                                                   \
    X(mul_z16, "mul.ftz.f16", (z16, z16, z16), a *b)                                               \
    X(mul_bf16, "mul.bf16", (bf16, bf16, bf16), float_to_odd((double)a *b))

#define SCALAR_ROWS(X)                                                                             \
    EXTREMES(X, f16, ".f16")                                                                       \
    EXTREMES(X, z16, ".ftz.f16")                                                                   \
    EXTREMES(X, bf16, ".bf16")                                                                     \
    X(tanh_f16, "tanh.approx.f16", (f16, f16), tanhf(a))                                           \
    X(tanh_bf16, "tanh.approx.bf16", (bf16, bf16), tanhf(a))                                       \
    X(ex2_f16, "ex2.approx.f16", (f16, f16), exp2f(a))                                             \
    X(ex2_bf16, "ex2.approx.ftz.bf16", (bf16, bf16), z32_read(z32_write(exp2f(a))))

DEFINE_FAMILY(half_family, VECTOR_ROWS, SCALAR_ROWS);
