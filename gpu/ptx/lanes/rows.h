/* How a family of operations is written: as rows of
 *
 *   X(identifier, spelling, (result's form, sources' forms...), expression of a, b, c and e)
 *
 * A form says how a value lies in a lane, and what C type it is computed in. */
#pragma once

#include <math.h>

#include "gpu/ptx/lanes/operation.h"
#include "gpu/ptx/lanes/reals.h"

extern const Family integer_family, bits_family, float_family, half_family, comparison_family,
    conversion_family;

#define FORM(form, type, Lane, Value, read, written)                                               \
    typedef Lane form##_lane;                                                                      \
    typedef Value form##_value;                                                                    \
    enum { form##_type = (type) };                                                                 \
    INLINE Value form##_read(Lane lane) {                                                          \
        return (Value)(read);                                                                      \
    }                                                                                              \
    INLINE Lane form##_write(Value value) {                                                        \
        return (Lane)(written);                                                                    \
    }

/* clang-format off */
FORM(none, TYPE_NONE, uint32_t, uint32_t, lane, value)
FORM(pred, TYPE_PRED, uint32_t, bool, lane >> 31, -(uint32_t)value)
FORM(u8, TYPE_U8, uint32_t, uint8_t, lane, value)
FORM(u16, TYPE_U16, uint32_t, uint16_t, lane, value)
FORM(u32, TYPE_U32, uint32_t, uint32_t, lane, value)
FORM(u64, TYPE_U64, uint64_t, uint64_t, lane, value)
FORM(s8, TYPE_S8, uint32_t, int8_t, lane, (int32_t)value)
FORM(s16, TYPE_S16, uint32_t, int16_t, lane, (int32_t)value)
FORM(s32, TYPE_S32, uint32_t, int32_t, lane, value)
FORM(s64, TYPE_S64, uint64_t, int64_t, lane, value)
FORM(f32, TYPE_F32, uint32_t, float, float_of(lane), canonical_bits(value))
FORM(f64, TYPE_F64, uint64_t, double, double_of(lane), bits_of_double(value))
FORM(f16, TYPE_F16, uint32_t, float, f16_widen(lane), f16_narrow(value))
FORM(bf16, TYPE_BF16, uint32_t, float, bf16_widen(lane), bf16_narrow(value))
/* These flush subnormals to zero. */
FORM(z32, TYPE_F32, uint32_t, float, float_of(f32_flush(lane)), f32_flush(canonical_bits(value)))
FORM(z16, TYPE_F16, uint32_t, float, f16_widen(f16_flush(lane)), f16_flush(f16_narrow(value)))
/* These are a float's bits, untouched. */
FORM(r32, TYPE_F32, uint32_t, uint32_t, lane, value)
FORM(r64, TYPE_F64, uint64_t, uint64_t, lane, value)
/* clang-format on */

#define BITS(form) (8 * sizeof(form##_value))

#ifdef __x86_64__
#define FAST __attribute__((target("avx2,fma,bmi2,popcnt")))
#else
#define FAST
#endif

#define FIVE_OF(d, a, b, c, e, ...) d, a, b, c, e
#define FIVE(...) FIVE_OF(__VA_ARGS__, none, none, none, none)
#define APPLY(macro, ...) macro(__VA_ARGS__)

#define LANE_FUNCTION(name, loop, expression, D, A, B, C, E)                                       \
    void name(void *result, const void *first, const void *second, const void *third,              \
              const void *fourth, __attribute__((unused)) uint32_t lanes) {                        \
        loop {                                                                                     \
            __attribute__((unused)) A##_value a = A##_read(((const A##_lane *)first)[lane]);       \
            __attribute__((unused)) B##_value b = B##_read(((const B##_lane *)second)[lane]);      \
            __attribute__((unused)) C##_value c = C##_read(((const C##_lane *)third)[lane]);       \
            __attribute__((unused)) E##_value e = E##_read(((const E##_lane *)fourth)[lane]);      \
            ((D##_lane *)result)[lane] = D##_write((D##_value)(expression));                       \
        }                                                                                          \
    }

#define ALL_LANES                                                                                  \
    _Pragma("clang loop vectorize(assume_safety)") for (size_t lane = 0; lane < WARP_THREADS;      \
                                                        lane++)
#define TYPES_OF(D, A, B, C, E)                                                                    \
    { (Type) D##_type, (Type)A##_type, (Type)B##_type, (Type)C##_type, (Type)E##_type }

/* A cheap operation is done for all lanes, with vector instructions. */
#define VECTOR_FUNCTIONS(id, spelling, forms, expression, ...)                                     \
    static APPLY(LANE_FUNCTION, id##_plain, ALL_LANES, expression, FIVE forms) static FAST APPLY(  \
        LANE_FUNCTION, id##_fast, ALL_LANES, expression, FIVE forms)
#define VECTOR_ROW(id, spelling, forms, expression, ...)                                           \
    {spelling, APPLY(TYPES_OF, FIVE forms), (Dependence)(__VA_ARGS__ + 0), id##_plain, id##_fast},

/* A costly one is done only for the lanes that run. */
#define SCALAR_FUNCTIONS(id, spelling, forms, expression, ...)                                     \
    static APPLY(LANE_FUNCTION, id##_plain, EACH_LANE (lane, lanes), expression, FIVE forms)
#define SCALAR_ROW(id, spelling, forms, expression, ...)                                           \
    {spelling, APPLY(TYPES_OF, FIVE forms), (Dependence)(__VA_ARGS__ + 0), id##_plain, id##_plain},

/* A row may end with its Dependence. */
#define DEFINE_FAMILY(name, VECTOR_ROWS, SCALAR_ROWS)                                              \
    VECTOR_ROWS(VECTOR_FUNCTIONS)                                                                  \
    SCALAR_ROWS(SCALAR_FUNCTIONS)                                                                  \
    static const Operation operations[] = {VECTOR_ROWS(VECTOR_ROW) SCALAR_ROWS(SCALAR_ROW)};       \
    const Family name = {operations, sizeof operations / sizeof *operations}
