/* Arithmetic on single balls, each result with the rounding of one operator. */
#pragma once

#include "reference/ball.h"

/* Whether multiplying or dividing by a number only moves the exponent. */
static inline bool is_power_of_two(double value) {
    int exponent;
    return fabs(frexp(value, &exponent)) == 0.5;
}

/* The four operations. Exact operands give an exact result where the type holds it, unless it is
 * a quotient by other than a power of two. A zero may have either sign. */
Ball ball_add(Ball x, Ball y, const Format *format);
Ball ball_subtract(Ball x, Ball y, const Format *format);
Ball ball_multiply(Ball x, Ball y, const Format *format);
Ball ball_divide(Ball x, Ball y, const Format *format);

/* x to the power y. */
Ball ball_power(Ball x, Ball y, const Format *format);

/* The root of a value that no rounding can make negative, such as a sum of squares. */
Ball ball_root(Ball x, int64_t order, const Format *format);

/* x held between two numbers. NaN may be kept or not. */
Ball ball_clamp(Ball x, double low, double high);

/* The radius of (level - zero_point) * scale, where each of the two products is off by a relative
 * `error` of the most that it can be. */
double dequantizing_radius(Ball level, Ball zero_point, Ball scale, double error);
