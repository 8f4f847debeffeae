/* Logic, shifts, bit fields, moves and choices. */
#include "gpu/ptx/lanes/rows.h"

INLINE uint64_t low_bits(unsigned count) {
    return count >= 64 ? UINT64_MAX : ((uint64_t)1 << count) - 1;
}

INLINE unsigned at_most(unsigned value, unsigned most) {
    return value < most ? value : most;
}

INLINE uint64_t extract_field(uint64_t value, unsigned start, unsigned length, unsigned bits,
                              bool is_signed) {
    start &= 0xff;
    length &= 0xff;
    unsigned inside = start < bits ? at_most(length, bits - start) : 0;
    uint64_t field = inside ? value >> start & low_bits(inside) : 0;
    bool is_negative =
        is_signed && length > 0 && value >> at_most(start + length - 1, bits - 1) & 1;
    return is_negative ? field | ~low_bits(inside) : field;
}

INLINE uint64_t insert_field(uint64_t field, uint64_t into, unsigned start, unsigned length) {
    start &= 0xff;
    uint64_t mask = start < 64 ? low_bits(length & 0xff) << start : 0;
    return (into & ~mask) | (field << start % 64 & mask);
}

INLINE uint32_t highest_bit(uint64_t value, unsigned bits, bool as_shift) {
    if (value == 0)
        return UINT32_MAX;
    unsigned position = 63 - (unsigned)__builtin_clzll(value);
    return as_shift ? bits - 1 - position : position;
}

static uint32_t nth_set_bit(uint32_t mask, uint32_t base, int32_t offset) {
    if (offset == 0)
        return base < 32 && mask >> base & 1 ? base : UINT32_MAX;
    int64_t left = offset < 0 ? -(int64_t)offset : offset;
    for (uint32_t position = base; position < 32; position += offset < 0 ? UINT32_MAX : 1)
        if (mask >> position & 1 && --left == 0)
            return position;
    return UINT32_MAX;
}

INLINE uint32_t chosen_byte(uint32_t a, uint32_t b, uint32_t selector) {
    uint32_t byte = (selector & 4 ? b : a) >> (selector & 3) * 8 & 0xff;
    return selector & 8 ? (byte >> 7) * 0xff : byte;
}

INLINE uint32_t permute(uint32_t a, uint32_t b, uint32_t selectors) {
    return chosen_byte(a, b, selectors) | chosen_byte(a, b, selectors >> 4) << 8 |
           chosen_byte(a, b, selectors >> 8) << 16 | chosen_byte(a, b, selectors >> 12) << 24;
}

#define MINTERM(index)                                                                             \
    (-(table >> (index)&1) & ((index)&4 ? a : ~a) & ((index)&2 ? b : ~b) & ((index)&1 ? c : ~c))

INLINE uint32_t look_up(uint32_t a, uint32_t b, uint32_t c, uint32_t table) {
    return MINTERM(0) | MINTERM(1) | MINTERM(2) | MINTERM(3) | MINTERM(4) | MINTERM(5) |
           MINTERM(6) | MINTERM(7);
}

INLINE uint32_t extend_from(uint32_t value, unsigned bits, bool is_signed) {
    return (uint32_t)extract_field(value, 0, bits, 32, is_signed);
}

#define LOGIC(X, T)                                                                                \
    X(and_##T, "and." #T, (T, T, T), a &b, DEPENDS_UNLESS_FALSE)                                   \
    X(or_##T, "or." #T, (T, T, T), a | b, DEPENDS_ON_ALL_PARTS)                                    \
    X(xor_##T, "xor." #T, (T, T, T), a ^ b)                                                        \
    X(not_##T, "not." #T, (T, T), ~a)                                                              \
    X(cnot_##T, "cnot." #T, (T, T), a == 0)                                                        \
    X(shl_##T, "shl." #T, (T, T, u32), b < BITS(T) ? a << b % BITS(T) : 0, DEPENDS_AS_COPY)        \
    X(shr_##T, "shr." #T, (T, T, u32), b < BITS(T) ? a >> b % BITS(T) : 0, DEPENDS_AS_COPY)

#define SIGNED_SHIFT(X, T) X(shr_##T, "shr." #T, (T, T, u32), a >> at_most(b, BITS(T) - 1))

#define MOVES(X, T, name)                                                                          \
    X(mov_##T, "mov." name, (T, T), a, DEPENDS_AS_COPY)                                            \
    X(selp_##T, "selp." name, (T, T, T, pred), c ? a : b, DEPENDS_ON_CHOSEN)

#define COUNTS(X, T, S, bits)                                                                      \
    X(popc_##T, "popc." #T, (u32, T), __builtin_popcountll(a))                                     \
    X(clz_##T, "clz." #T, (u32, T), a ? highest_bit(a, bits, true) : (bits))                       \
    X(brev_##T, "brev." #T, (T, T), __builtin_bitreverse##bits(a))                                 \
    X(bfind_##T, "bfind." #T, (u32, T), highest_bit(a, bits, false))                               \
    X(bfind_shift_##T, "bfind.shiftamt." #T, (u32, T), highest_bit(a, bits, true))                 \
    X(bfind_##S, "bfind." #S, (u32, S), highest_bit((T##_value)(a < 0 ? ~a : a), bits, false))     \
    X(bfind_shift_##S, "bfind.shiftamt." #S, (u32, S),                                             \
      highest_bit((T##_value)(a < 0 ? ~a : a), bits, true))                                        \
    X(bfe_##T, "bfe." #T, (T, T, u32, u32), extract_field(a, b, c, bits, false), DEPENDS_AS_COPY)  \
    X(bfe_##S, "bfe." #S, (S, T, u32, u32), extract_field(a, b, c, bits, true))                    \
    X(bfi_##T, "bfi." #T, (T, T, T, u32, u32), insert_field(a, b, c, e), DEPENDS_ON_ALL_PARTS)

#define JOINED ((uint64_t)b << 32 | a)
#define BY_MODE(X, mode, amount)                                                                   \
    X(shf_l_##mode, "shf.l." #mode ".u32", (u32, u32, u32, u32), JOINED << amount(c) >> 32)        \
    X(shf_r_##mode, "shf.r." #mode ".u32", (u32, u32, u32, u32), JOINED >> amount(c))              \
    X(bmsk_##mode, "bmsk." #mode ".u32", (u32, u32, u32), low_bits(amount(b)) << amount(a))        \
    X(szext_u_##mode, "szext." #mode ".u32", (u32, u32, u32), extend_from(a, amount(b), false))    \
    X(szext_s_##mode, "szext." #mode ".s32", (s32, u32, u32), extend_from(a, amount(b), true))
#define CLAMPED(amount) at_most(amount, 32)
#define WRAPPED(amount) ((amount) % 32)

/* `selectors` has those for each value of c's last two bits, the first at the right. */
#define PERMUTATION(X, mode, selectors)                                                            \
    X(prmt_##mode, "prmt." #mode ".u32", (u32, u32, u32, u32),                                     \
      permute(a, b, (uint32_t)((uint64_t)(selectors) >> c % 4 * 16)), DEPENDS_ON_ALL_PARTS)

#define VECTOR_ROWS(X)                                                                             \
    LOGIC(X, u16)                                                                                  \
    LOGIC(X, u32)                                                                                  \
    LOGIC(X, u64)                                                                                  \
    SIGNED_SHIFT(X, s16)                                                                           \
    SIGNED_SHIFT(X, s32)                                                                           \
    SIGNED_SHIFT(X, s64)                                                                           \
    MOVES(X, u16, "u16")                                                                           \
    MOVES(X, u32, "u32")                                                                           \
    MOVES(X, u64, "u64")                                                                           \
    MOVES(X, s16, "s16")                                                                           \
    MOVES(X, s32, "s32")                                                                           \
    MOVES(X, s64, "s64")                                                                           \
    MOVES(X, r32, "f32")                                                                           \
    MOVES(X, r64, "f64")                                                                           \
    MOVES(X, pred, "pred")                                                                         \
    BY_MODE(X, clamp, CLAMPED)                                                                     \
    BY_MODE(X, wrap, WRAPPED)                                                                      \
    X(and_pred, "and.pred", (pred, pred, pred), a &b, DEPENDS_UNLESS_FALSE)                        \
    X(or_pred, "or.pred", (pred, pred, pred), a | b, DEPENDS_UNLESS_TRUE)                          \
    X(xor_pred, "xor.pred", (pred, pred, pred), a ^ b)                                             \
    X(not_pred, "not.pred", (pred, pred), !a)                                                      \
    X(prmt, "prmt.u32", (u32, u32, u32, u32), permute(a, b, c), DEPENDS_ON_ALL_PARTS)              \
    X(lop3, "lop3.u32", (u32, u32, u32, u32, u32), look_up(a, b, c, e), DEPENDS_ON_ALL_PARTS)      \
    X(join_u8, "join.u8", (u16, u8, u8), a | b << 8, DEPENDS_ON_ALL_PARTS)                         \
    X(join_u16, "join.u16", (u32, u16, u16), a | (uint32_t)b << 16, DEPENDS_ON_ALL_PARTS)          \
    X(join_u32, "join.u32", (u64, u32, u32), JOINED, DEPENDS_ON_ALL_PARTS)                         \
    X(upper_u8, "upper.u8", (u8, u16), a >> 8, DEPENDS_AS_COPY)                                    \
    X(upper_u16, "upper.u16", (u16, u32), a >> 16, DEPENDS_AS_COPY)                                \
    X(upper_u32, "upper.u32", (u32, u64), a >> 32, DEPENDS_AS_COPY)

#define SCALAR_ROWS(X)                                                                             \
    COUNTS(X, u32, s32, 32)                                                                        \
    COUNTS(X, u64, s64, 64)                                                                        \
    PERMUTATION(X, f4e, 0x6543543243213210)                                                        \
    PERMUTATION(X, b4e, 0x0123701267015670)                                                        \
    PERMUTATION(X, rc8, 0x3333222211110000)                                                        \
    PERMUTATION(X, ecl, 0x3333322232113210)                                                        \
    PERMUTATION(X, ecr, 0x3210221011100000)                                                        \
    PERMUTATION(X, rc16, 0x3232101032321010)                                                       \
    X(fns, "fns.u32", (u32, u32, u32, s32), nth_set_bit(a, b, c))

DEFINE_FAMILY(bits_family, VECTOR_ROWS, SCALAR_ROWS);
