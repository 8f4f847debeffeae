#include "reference/format.h"

#include <float.h>
#include <math.h>

#define IN_FLOAT32                                                                                 \
    .unit = 0x1p-24, .flush = 0x1p-124, .least_normal = FLT_MIN, .working_limit = FLT_MAX
#define AS_FLOAT32 .stored_as = DTYPE_FLOAT32, .largest = FLT_MAX, .tight_share = 1e-3
#define AS_BFLOAT16                                                                                \
    .stored_as = DTYPE_BFLOAT16, .storage_error = 0x1p-8, .largest = 0x1.fep127, .tight_share = 5e-2
#define AS_FLOAT16                                                                                 \
    .stored_as = DTYPE_FLOAT16, .storage_error = 0x1p-11, .storage_step = 0x1p-24,                 \
    .largest = 65504, .tight_share = 5e-2

static const Format float32 = {IN_FLOAT32, AS_FLOAT32};
static const Format float16 = {IN_FLOAT32, AS_FLOAT16};
static const Format bfloat16 = {IN_FLOAT32, AS_BFLOAT16};

static const Format float16_any_size = {IN_FLOAT32,
                                        .stored_as = DTYPE_FLOAT16,
                                        .storage_error = 0x1p-11,
                                        .storage_step = 0x1p-24,
                                        .largest = FLT_MAX,
                                        .tight_share = 5e-2};

/* Tensor cores may cut both factors short instead of rounding them. */
static const Format tensor_float = {IN_FLOAT32, AS_FLOAT32, .factor_error = 0x1p-9};

#define IN_FLOAT16                                                                                 \
    .unit = 0x1p-11, .flush = 0x1p-24, .least_normal = FLT_MIN, .working_limit = 65504
#define IN_BFLOAT16                                                                                \
    .unit = 0x1p-8, .flush = 0x1p-124, .least_normal = FLT_MIN, .working_limit = FLT_MAX

static const Format float16_throughout = {IN_FLOAT16, AS_FLOAT16};
static const Format bfloat16_throughout = {IN_BFLOAT16, AS_BFLOAT16};
static const Format float16_steps = {IN_FLOAT16, AS_FLOAT16, .sums_in_float32 = true};
static const Format bfloat16_steps = {IN_BFLOAT16, AS_BFLOAT16, .sums_in_float32 = true};

/* The reference rounds as often as the target, and again at a ball's ends, so the unit is four of
 * the type's own. The limit leaves room for the squares that radii are made of. */
static const Format float64 = {.unit = 0x1p-51,
                               .flush = 0x1p-1000,
                               .least_normal = DBL_MIN,
                               .working_limit = 0x1p500,
                               .stored_as = DTYPE_FLOAT64,
                               .largest = 0x1p500,
                               .tight_share = 1e-3};

const Format *format_within(const Format *own, DType arithmetic) {
    const Format *narrow = arithmetic == DTYPE_FLOAT16    ? &float16_throughout
                           : arithmetic == DTYPE_BFLOAT16 ? &bfloat16_throughout
                                                          : format_of(arithmetic, PRECISION_FULL);
    return narrow->unit > own->unit ? narrow : own;
}

const Format *format_coarser(const Format *first, const Format *second) {
    return second->unit + second->storage_error > first->unit + first->storage_error ? second
                                                                                     : first;
}

/* Of values that may be stored in a 16-bit type. */
static const Format *format_of_halves(const Format *stored, Precision precision) {
    bool is_float16 = stored == &float16;
    if (precision & ALLOWS_HALF_SUMS ||
        (is_float16 && precision_kind(precision) == PRECISION_FP16_SUMS))
        return is_float16 ? &float16_throughout : &bfloat16_throughout;
    if (precision & ALLOWS_HALF_STEPS)
        return is_float16 ? &float16_steps : &bfloat16_steps;
    return stored;
}

const Format *format_of(DType dtype, Precision precision) {
    static const Format *const of_float32[PRECISION_KINDS] = {
        [PRECISION_FULL] = &float32,
        [PRECISION_INT8_ACTIVATIONS] = &float32,
        [PRECISION_TF32] = &tensor_float,
        [PRECISION_FP16] = &float16,
        [PRECISION_BF16] = &bfloat16,
        [PRECISION_FP16_SUMS] = &float16,
        [PRECISION_FP16_ANY_SIZE] = &float16_any_size,
    };
    const Format *stored = dtype == DTYPE_FLOAT32    ? of_float32[precision_kind(precision)]
                           : dtype == DTYPE_FLOAT64  ? &float64
                           : dtype == DTYPE_FLOAT16  ? &float16
                           : dtype == DTYPE_BFLOAT16 ? &bfloat16
                                                     : &float32;
    return stored == &float16 || stored == &bfloat16 ? format_of_halves(stored, precision) : stored;
}

double roundings_error(const Format *format, double count) {
    const double steps_around_a_sum = 4;
    double first_order = format->sums_in_float32
                             ? fmin(count, steps_around_a_sum) * format->unit + count * float32.unit
                             : count * format->unit;
    /* The series bounds expm1 from above, and is far quicker. */
    return first_order < 0.5 ? first_order * (1 + first_order) : expm1(first_order);
}
