/* Sums of products, with a radius that holds for every order of summation. */
#pragma once

#include "reference/ball.h"

/* Starts zeroed. */
typedef struct {
    double value;     /* of the finite terms */
    double magnitude; /* the sum of their absolute values */
    double carried;   /* the error that came in with them */
    double special;   /* the sum of the infinite and NaN terms */
} Sum;

/* Adds x * y. */
static inline void sum_add(Sum *sum, Ball x, Ball y) {
    double product = x.value * y.value;
    if (isfinite(product)) {
        sum->value += product;
        sum->magnitude += fabs(product);
        sum->carried += fabs(x.value) * y.radius + (fabs(y.value) + y.radius) * x.radius;
    } else {
        sum->special += product;
        if (ball_sign_is_open(x) || ball_sign_is_open(y) ||
            (isfinite(x.value) && isfinite(y.value)))
            sum->carried = INFINITY;
    }
}

/* Multiplies a sum by a factor that a runtime may apply before or after summing, or skip the sum
 * for if it is zero. */
void sum_scale(Sum *sum, double factor, const Format *format);

/* The same where the factor, and the sum or the scaled terms, may be stored in the tensor's type.
 */
void sum_scale_stored(Sum *sum, double factor, const Format *format);

/* For a matrix product or a convolution, whose factors a target may cut short. */
void sum_round_factors(Sum *sum, const Format *format);

/* Adds bias * factor. Either part may be stored in the tensor's type before they are added. */
void sum_add_bias(Sum *sum, Ball bias, double factor, const Format *format);

/* For a sum whose `terms` terms may each be stored `times` times in the tensor's own type. */
void sum_store_terms(Sum *sum, int64_t terms, double times, const Format *format);

/* A sum of `terms` terms, accumulated in float32 or better. */
Ball sum_ball(const Sum *sum, int64_t terms, const Format *format);

/* Sets an element to sum_ball, with the size of its terms if the tensor comes from a sum. */
void sum_store(const Sum *sum, int64_t terms, BallTensor *output, int64_t element);

/* first * first_factor + second * second_factor, fused or not. */
Ball two_products(Ball first, Ball first_factor, Ball second, Ball second_factor,
                  const Format *format);

/* Adds |x| to the power `order`. */
void sum_add_power(Sum *sum, Ball x, int64_t order, const Format *format);

/* The Lp norm, from a sum of `terms` such powers. */
Ball sum_norm(Sum *sum, int64_t terms, int64_t order, const Format *format);

/* The roundings that sum_store allows for. */
static inline double sum_roundings(int64_t terms) {
    return (double)terms + 3;
}

/* Starts zeroed. */
typedef struct {
    Wide value;
    Wide magnitude;
    bool undecided;
} IntegerSum;

/* Adds an element times a factor. */
void integer_sum_add(IntegerSum *sum, const BallTensor *tensor, int64_t element, Wide factor);

/* Multiplies a sum. The specification does not say how a fractional result rounds. */
void integer_sum_scale(IntegerSum *sum, double factor);

/* Sets an element, undecided if some order of summation overflows. */
void integer_sum_store(const IntegerSum *sum, BallTensor *output, int64_t element);
