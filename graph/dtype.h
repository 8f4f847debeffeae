/* Element types. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Numbered as ONNX numbers them. A file may hold any number below DTYPE_LIMIT. */
typedef enum {
    DTYPE_NONE = 0,
    DTYPE_FLOAT32 = 1,
    DTYPE_INT32 = 6,
    DTYPE_INT64 = 7,
    DTYPE_BOOL = 9,
    DTYPE_FLOAT16 = 10,
    DTYPE_BFLOAT16 = 16,
    DTYPE_LIMIT = 32,
} DType;

typedef uint32_t DTypeSet;

#define DTYPE_BIT(dtype) ((DTypeSet)1 << (dtype))
#define DTYPES_FLOAT (DTYPE_BIT(DTYPE_FLOAT32) | DTYPE_BIT(DTYPE_FLOAT16))
#define DTYPES_INTEGER (DTYPE_BIT(DTYPE_INT32) | DTYPE_BIT(DTYPE_INT64))
#define DTYPES_NUMBER (DTYPES_FLOAT | DTYPES_INTEGER)
#define DTYPES_ALL (DTYPES_NUMBER | DTYPE_BIT(DTYPE_BOOL))

typedef struct {
    const char *name;
    size_t size;          /* 0 for a type that has a name here and nothing more */
    double unit_roundoff; /* floats: half the gap above 1 */
    double largest;       /* floats: the largest finite value */
    int64_t lowest;       /* integers and bool */
    int64_t highest;
} DTypeInfo;

/* The facts of a type below DTYPE_LIMIT. */
const DTypeInfo *dtype_info(DType dtype);

/* The name of a type below DTYPE_LIMIT, implemented or not. */
const char *dtype_name(DType dtype);

/* The implemented type of that name, in any letter case, or DTYPE_NONE. */
DType dtype_named(const char *name);

/* Rounds to the nearest value of a float type, ties to even, overflowing to infinity. */
double dtype_round(DType dtype, double value);

/* Wraps an integer into an integer type's range; for bool, tests it against zero. */
int64_t dtype_wrap(DType dtype, int64_t value);

/* Converts float16 bits exactly. */
double half_to_double(uint16_t bits);

/* Converts to float16 bits, rounding once. */
uint16_t half_from_double(double value);

static inline bool dtype_in(DType dtype, DTypeSet set) {
    return (DTYPE_BIT(dtype) & set) != 0;
}

static inline bool dtype_is_float(DType dtype) {
    return dtype_in(dtype, DTYPES_FLOAT);
}
