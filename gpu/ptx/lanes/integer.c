#include "gpu/ptx/lanes/rows.h"

INLINE int32_t saturate32(int64_t value) {
    return (int32_t)(value > INT32_MAX ? INT32_MAX : value < INT32_MIN ? INT32_MIN : value);
}

INLINE int64_t u32_low24(uint32_t value) {
    return value & 0xffffff;
}

INLINE int64_t s32_low24(int32_t value) {
    return (int32_t)((uint32_t)value << 8) >> 8;
}

#define BYTE_OF(T, value, index) ((int32_t)T##_read((uint32_t)(value) >> 8 * (index)))
#define HALF_OF(T, value, index) ((int32_t)T##_read((uint32_t)(value) >> 16 * (index)))

/* Then C's own division could overflow. */
#define NEGATES(T) (type_is_signed((Type)T##_type) && b == (T##_value) - 1)

/* PTX leaves a division by zero to the machine. This gives all ones. */
#define QUOTIENT(T, U)                                                                             \
    (b == 0 ? (T##_value) - 1 : NEGATES(T) ? (T##_value)(0 - (U##_value)a) : a / b)
#define REMAINDER(T) (b == 0 ? (T##_value) - 1 : NEGATES(T) ? 0 : a % b)

/* `Plain` is an unsigned C type that is not promoted, and `Double` is twice as wide as T. */
#define ARITHMETIC(X, T, Plain)                                                                    \
    X(add_##T, "add." #T, (T, T, T), (Plain)a + (Plain)b)                                          \
    X(sub_##T, "sub." #T, (T, T, T), (Plain)a - (Plain)b)                                          \
    X(mul_##T, "mul.lo." #T, (T, T, T), (Plain)a *(Plain)b)                                        \
    X(mad_##T, "mad.lo." #T, (T, T, T, T), (Plain)a *(Plain)b + (Plain)c)                          \
    X(min_##T, "min." #T, (T, T, T), a < b ? a : b)                                                \
    X(max_##T, "max." #T, (T, T, T), a > b ? a : b)                                                \
    X(sad_##T, "sad." #T, (T, T, T, T),                                                            \
      (Plain)c + (a < b ? (Plain)b - (Plain)a : (Plain)a - (Plain)b))

#define HIGH(X, T, Plain, Double)                                                                  \
    X(mul_hi_##T, "mul.hi." #T, (T, T, T), (Double)a *b >> BITS(T))                                \
    X(mad_hi_##T, "mad.hi." #T, (T, T, T, T), (Plain)((Double)a * b >> BITS(T)) + (Plain)c)

#define WIDE(X, T, W)                                                                              \
    X(mul_wide_##T, "mul.wide." #T, (W, T, T), (W##_value)a *b)                                    \
    X(mad_wide_##T, "mad.wide." #T, (W, T, T, W), (uint64_t)((W##_value)a * b) + (uint64_t)c)

#define SIGNED(X, T, Plain)                                                                        \
    X(neg_##T, "neg." #T, (T, T), 0 - (Plain)a)                                                    \
    X(abs_##T, "abs." #T, (T, T), a < 0 ? 0 - (Plain)a : (Plain)a)

#define PRODUCT24(T) (T##_low24(a) * T##_low24(b))
#define BITS24(X, T)                                                                               \
    X(mul24_lo_##T, "mul24.lo." #T, (T, T, T), PRODUCT24(T))                                       \
    X(mul24_hi_##T, "mul24.hi." #T, (T, T, T), PRODUCT24(T) >> 16)                                 \
    X(mad24_lo_##T, "mad24.lo." #T, (T, T, T, T), PRODUCT24(T) + c)                                \
    X(mad24_hi_##T, "mad24.hi." #T, (T, T, T, T), (PRODUCT24(T) >> 16) + c)

#define DOT2(A, B, first)                                                                          \
    (c + (uint32_t)(HALF_OF(A##16, a, 0) * BYTE_OF(B##8, b, first) +                               \
                    HALF_OF(A##16, a, 1) * BYTE_OF(B##8, b, (first) + 1)))
#define DOTS(X, A, B)                                                                              \
    X(dp4a_##A##B, "dp4a." #A "32." #B "32", (u32, u32, u32, u32),                                 \
      c + (uint32_t)(BYTE_OF(A##8, a, 0) * BYTE_OF(B##8, b, 0) +                                   \
                     BYTE_OF(A##8, a, 1) * BYTE_OF(B##8, b, 1) +                                   \
                     BYTE_OF(A##8, a, 2) * BYTE_OF(B##8, b, 2) +                                   \
                     BYTE_OF(A##8, a, 3) * BYTE_OF(B##8, b, 3)))                                   \
    X(dp2a_lo_##A##B, "dp2a.lo." #A "32." #B "32", (u32, u32, u32, u32), DOT2(A, B, 0))            \
    X(dp2a_hi_##A##B, "dp2a.hi." #A "32." #B "32", (u32, u32, u32, u32), DOT2(A, B, 2))

/* The parts of addc and subc, whose carry is a predicate. */
#define CARRIES(X, T)                                                                              \
    X(sum_##T, "with_carry.add." #T, (T, T, T, pred), a + b + c)                                   \
    X(difference_##T, "with_carry.sub." #T, (T, T, T, pred), a - b - c)                            \
    X(carry_##T, "carry_of.add." #T, (pred, T, T, pred), a + b < a || (c && a + b + 1 == 0))       \
    X(borrow_##T, "carry_of.sub." #T, (pred, T, T, pred), a < b || (c && a == b))

#define DIVISION(X, T, U)                                                                          \
    X(div_##T, "div." #T, (T, T, T), QUOTIENT(T, U))                                               \
    X(rem_##T, "rem." #T, (T, T, T), REMAINDER(T))

#define VECTOR_ROWS(X)                                                                             \
    ARITHMETIC(X, u16, uint32_t)                                                                   \
    ARITHMETIC(X, s16, uint32_t)                                                                   \
    ARITHMETIC(X, u32, uint32_t)                                                                   \
    ARITHMETIC(X, s32, uint32_t)                                                                   \
    ARITHMETIC(X, u64, uint64_t)                                                                   \
    ARITHMETIC(X, s64, uint64_t)                                                                   \
    HIGH(X, u16, uint32_t, uint32_t)                                                               \
    HIGH(X, s16, uint32_t, int32_t)                                                                \
    HIGH(X, u32, uint32_t, uint64_t)                                                               \
    HIGH(X, s32, uint32_t, int64_t)                                                                \
    WIDE(X, u16, u32)                                                                              \
    WIDE(X, s16, s32)                                                                              \
    WIDE(X, u32, u64)                                                                              \
    WIDE(X, s32, s64)                                                                              \
    SIGNED(X, s16, uint32_t)                                                                       \
    SIGNED(X, s32, uint32_t)                                                                       \
    SIGNED(X, s64, uint64_t)                                                                       \
    DOTS(X, u, u)                                                                                  \
    DOTS(X, u, s)                                                                                  \
    DOTS(X, s, u)                                                                                  \
    DOTS(X, s, s)                                                                                  \
    CARRIES(X, u32)                                                                                \
    CARRIES(X, u64)                                                                                \
    X(min_relu16, "min.relu.s16", (s16, s16, s16), a < 0 || b < 0 ? 0 : a < b ? a : b)             \
    X(max_relu16, "max.relu.s16", (s16, s16, s16), a < 0 && b < 0 ? 0 : a > b ? a : b)             \
    X(min_relu, "min.relu.s32", (s32, s32, s32), a < 0 || b < 0 ? 0 : a < b ? a : b)               \
    X(max_relu, "max.relu.s32", (s32, s32, s32), a < 0 && b < 0 ? 0 : a > b ? a : b)

#define SCALAR_ROWS(X)                                                                             \
    HIGH(X, u64, uint64_t, __uint128_t)                                                            \
    HIGH(X, s64, uint64_t, __int128_t)                                                             \
    DIVISION(X, u16, u16)                                                                          \
    DIVISION(X, s16, u16)                                                                          \
    DIVISION(X, u32, u32)                                                                          \
    DIVISION(X, s32, u32)                                                                          \
    DIVISION(X, u64, u64)                                                                          \
    DIVISION(X, s64, u64)                                                                          \
    BITS24(X, u32)                                                                                 \
    BITS24(X, s32)                                                                                 \
    X(add_sat, "add.sat.s32", (s32, s32, s32), saturate32((int64_t)a + b))                         \
    X(sub_sat, "sub.sat.s32", (s32, s32, s32), saturate32((int64_t)a - b))                         \
    X(mad_sat, "mad.hi.sat.s32", (s32, s32, s32, s32), saturate32(((int64_t)a * b >> 32) + c))     \
    X(mad24_sat, "mad24.hi.sat.s32", (s32, s32, s32, s32),                                         \
      saturate32((int64_t)(int32_t)(PRODUCT24(s32) >> 16) + c))

DEFINE_FAMILY(integer_family, VECTOR_ROWS, SCALAR_ROWS);
