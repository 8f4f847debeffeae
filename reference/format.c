#include "reference/format.h"

#include <float.h>
#include <math.h>

#define IN_FLOAT32                                                                                 \
    .unit = 0x1p-24, .flush = 0x1p-124, .least_normal = FLT_MIN, .working_limit = FLT_MAX
#define AS_FLOAT32 .stored_as = DTYPE_FLOAT32, .largest = FLT_MAX, .tight_share = 1e-3
#define AS_FLOAT16                                                                                 \
    .stored_as = DTYPE_FLOAT16, .storage_error = 0x1p-11, .storage_step = 0x1p-24,                 \
    .largest = 65504, .tight_share = 5e-2

static const Format float32 = {IN_FLOAT32, AS_FLOAT32};
static const Format float16 = {IN_FLOAT32, AS_FLOAT16};
static const Format bfloat16 = {IN_FLOAT32, .stored_as = DTYPE_BFLOAT16, .storage_error = 0x1p-8,
                                .largest = 0x1.fep127, .tight_share = 5e-2};

/* Tensor cores may cut both factors short instead of rounding them. */
static const Format tensor_float = {IN_FLOAT32, AS_FLOAT32, .factor_error = 0x1p-9};

static const Format float16_throughout = {
    .unit = 0x1p-11, .flush = 0x1p-24, .least_normal = FLT_MIN, .working_limit = 65504, AS_FLOAT16};

const Format *format_of(DType dtype, Precision precision) {
    static const Format *const of_float32[PRECISION_COUNT] = {
        [PRECISION_FULL] = &float32,
        [PRECISION_TF32] = &tensor_float,
        [PRECISION_FP16] = &float16,
        [PRECISION_BF16] = &bfloat16,
        [PRECISION_FP16_SUMS] = &float16_throughout,
    };
    if (dtype == DTYPE_FLOAT16)
        return precision == PRECISION_FP16_SUMS ? &float16_throughout : &float16;
    return dtype == DTYPE_FLOAT32 ? of_float32[precision] : &float32;
}

double roundings_error(const Format *format, double count) {
    double first_order = count * format->unit;
    /* The series bounds expm1 from above, and is far quicker. */
    return first_order < 0.5 ? first_order * (1 + first_order) : expm1(first_order);
}
