/* Element types. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Numbered as ONNX numbers them. A file may hold any number below DTYPE_LIMIT. */
typedef enum {
    DTYPE_NONE = 0,
    DTYPE_FLOAT32 = 1,
    DTYPE_UINT8 = 2,
    DTYPE_INT8 = 3,
    DTYPE_UINT16 = 4,
    DTYPE_INT16 = 5,
    DTYPE_INT32 = 6,
    DTYPE_INT64 = 7,
    DTYPE_STRING = 8,
    DTYPE_BOOL = 9,
    DTYPE_FLOAT16 = 10,
    DTYPE_FLOAT64 = 11,
    DTYPE_UINT32 = 12,
    DTYPE_UINT64 = 13,
    DTYPE_BFLOAT16 = 16,
    DTYPE_FLOAT8_E4M3FN = 17,
    DTYPE_FLOAT8_E4M3FNUZ = 18,
    DTYPE_FLOAT8_E5M2 = 19,
    DTYPE_FLOAT8_E5M2FNUZ = 20,
    DTYPE_UINT4 = 21,
    DTYPE_INT4 = 22,
    DTYPE_FLOAT4_E2M1 = 23,
    DTYPE_FLOAT8_E8M0 = 24,
    DTYPE_UINT2 = 25,
    DTYPE_INT2 = 26,
    DTYPE_FLOAT6_E2M3 = 27,
    DTYPE_FLOAT6_E3M2 = 28,
    DTYPE_OPAQUE = 31, /* not ONNX's: a map, a sparse tensor, or a sequence of other than tensors */
    DTYPE_LIMIT = 32,
} DType;

typedef uint32_t DTypeSet;

/* Holds a value of any integer type. As an int64_t, a uint64 keeps its bits and not its value. */
typedef __int128 Wide;

#define DTYPE_BIT(dtype) ((DTypeSet)1 << (dtype))
#define DTYPES_HALF (DTYPE_BIT(DTYPE_FLOAT16) | DTYPE_BIT(DTYPE_BFLOAT16))
#define DTYPES_FLOAT (DTYPES_HALF | DTYPE_BIT(DTYPE_FLOAT32) | DTYPE_BIT(DTYPE_FLOAT64))
#define DTYPES_INDEX (DTYPE_BIT(DTYPE_INT32) | DTYPE_BIT(DTYPE_INT64))
#define DTYPES_BYTE (DTYPE_BIT(DTYPE_INT8) | DTYPE_BIT(DTYPE_UINT8))
#define DTYPES_SIGNED (DTYPES_INDEX | DTYPE_BIT(DTYPE_INT8) | DTYPE_BIT(DTYPE_INT16))
#define DTYPES_UNSIGNED                                                                            \
    (DTYPE_BIT(DTYPE_UINT8) | DTYPE_BIT(DTYPE_UINT16) | DTYPE_BIT(DTYPE_UINT32) |                  \
     DTYPE_BIT(DTYPE_UINT64))
#define DTYPES_INTEGER (DTYPES_SIGNED | DTYPES_UNSIGNED)
#define DTYPES_NUMBER (DTYPES_FLOAT | DTYPES_INTEGER)
#define DTYPES_ORDINARY (DTYPES_NUMBER | DTYPE_BIT(DTYPE_BOOL))

/* The small types are only converted and moved. In memory, each element has a byte of its own. */
#define DTYPES_FLOAT8                                                                              \
    (DTYPE_BIT(DTYPE_FLOAT8_E4M3FN) | DTYPE_BIT(DTYPE_FLOAT8_E4M3FNUZ) |                           \
     DTYPE_BIT(DTYPE_FLOAT8_E5M2) | DTYPE_BIT(DTYPE_FLOAT8_E5M2FNUZ))
#define DTYPES_FLOAT6 (DTYPE_BIT(DTYPE_FLOAT6_E2M3) | DTYPE_BIT(DTYPE_FLOAT6_E3M2))
#define DTYPES_SMALL_FLOAT                                                                         \
    (DTYPES_FLOAT8 | DTYPES_FLOAT6 | DTYPE_BIT(DTYPE_FLOAT4_E2M1) | DTYPE_BIT(DTYPE_FLOAT8_E8M0))
#define DTYPES_INT4 (DTYPE_BIT(DTYPE_INT4) | DTYPE_BIT(DTYPE_UINT4))
#define DTYPES_INT2 (DTYPE_BIT(DTYPE_INT2) | DTYPE_BIT(DTYPE_UINT2))
#define DTYPES_SMALL (DTYPES_SMALL_FLOAT | DTYPES_INT4 | DTYPES_INT2)
#define DTYPES_ALL (DTYPES_ORDINARY | DTYPES_SMALL)

typedef struct {
    const char *name;
    size_t size;          /* 0 for a type that has a name here and nothing more */
    double unit_roundoff; /* floats: half the gap above 1 */
    double largest;       /* floats: the largest finite value */
    Wide lowest;          /* integers and bool */
    Wide highest;
    unsigned packed_bits; /* of a type that files hold in less than a byte; else 0 */
} DTypeInfo;

/* The facts of a type below DTYPE_LIMIT. */
const DTypeInfo *dtype_info(DType dtype);

/* The name of a type below DTYPE_LIMIT, implemented or not. */
const char *dtype_name(DType dtype);

/* The implemented type of that name, in any letter case, or DTYPE_NONE. */
DType dtype_named(const char *name);

/* Rounds to the nearest value of a float type, ties to even. It overflows to infinity, or in a
 * small type to the largest value. */
double dtype_round(DType dtype, double value);

/* Wraps an integer into an integer type's range; for bool, tests it against zero. */
int64_t dtype_wrap(DType dtype, int64_t value);

/* Rounds an integer to a float type, once. */
double dtype_round_integer(DType dtype, Wide value);

/* The value of an integer of a type, from the bits that an int64_t holds. */
static inline Wide dtype_widen(DType dtype, int64_t bits) {
    return dtype == DTYPE_UINT64 ? (Wide)(uint64_t)bits : bits;
}

/* Converts float16 bits exactly. */
double half_to_double(uint16_t bits);

/* Converts to float16 bits, rounding once. */
uint16_t half_from_double(double value);

static inline bool dtype_in(DType dtype, DTypeSet set) {
    return (DTYPE_BIT(dtype) & set) != 0;
}

static inline bool dtype_is_float(DType dtype) {
    return dtype_in(dtype, DTYPES_FLOAT | DTYPES_SMALL_FLOAT);
}

/* The bits of an element in a file. */
static inline unsigned dtype_bits(DType dtype) {
    const DTypeInfo *info = dtype_info(dtype);
    return info->packed_bits ? info->packed_bits : 8 * (unsigned)info->size;
}
