/* One computation carried out twice at once: in float32, and by MPFR at a far higher precision. */
#pragma once

#include <stdint.h>

#include <mpfr.h>

#include "reference/ball.h"

typedef struct {
    float single;
    mpfr_ptr exact; /* lasts for the next few thousand operations */
} Number;

/* A cmocka group's set-up and tear-down. */
int numbers_start(void **state);
int numbers_end(void **state);

/* A constant, which float32 rounds. */
Number number(double value);

/* Whether a ball holds both results. */
bool ball_holds_number(Ball ball, Number x);

/* Each has its name in libm and in MPFR. */
/* clang-format off */
#define UNARY_FUNCTIONS(X)                                                                         \
    X(sqrt, sqrt) X(exp, exp) X(expm1, expm1) X(log, log) X(log1p, log1p) X(erf, erf) X(sin, sin)  \
    X(cos, cos) X(tan, tan) X(asin, asin) X(acos, acos) X(atan, atan) X(sinh, sinh) X(cosh, cosh)  \
    X(tanh, tanh) X(asinh, asinh) X(acosh, acosh) X(atanh, atanh) X(fabs, abs) X(rint, rint)       \
    X(ceil, rint_ceil) X(floor, rint_floor) X(cbrt, cbrt)
/* clang-format on */

#define DECLARE_UNARY(name, in_mpfr) Number number_##name(Number x);
UNARY_FUNCTIONS(DECLARE_UNARY)

Number number_negate(Number x);
Number number_add(Number x, Number y);
Number number_subtract(Number x, Number y);
Number number_multiply(Number x, Number y);
Number number_divide(Number x, Number y);
Number number_power(Number x, Number y);
Number number_min(Number x, Number y);
Number number_max(Number x, Number y);
