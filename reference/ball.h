/* A value with a radius that any sound implementation stays within. docs/oracle.md derives them. */
#pragma once

#include <math.h>

#include "graph/tensor.h"
#include "reference/format.h"
#include "reference/rewrites/origin.h"

/* An infinite radius means undecided, and the value is then 0, a likely one or the bound of
 * ball_far_below. A NaN or infinite value is exact, with radius 0. */
typedef struct {
    double value;
    double radius;
} Ball;

#define BALL_UNDECIDED ((Ball){0, INFINITY})

/* Exactly zero, with a sign that depends on the order of evaluation. No rounding gives that radius.
 */
#define BALL_EITHER_ZERO ((Ball){0, 0x1.5555p-600})

/* At or below this, a score is masked: its exponential is 0 in every type. */
enum { FAR_BELOW = -1024 };

/* As fmax and fmin where only `first` may be NaN, without their calls into the library. */
static inline double greater(double first, double second) {
    return first > second ? first : second;
}

static inline double lesser(double first, double second) {
    return first < second ? first : second;
}

static inline bool ball_is_decided(Ball ball) {
    return ball.radius < INFINITY;
}

/* Decided, and neither NaN nor infinite. */
static inline bool ball_is_finite(Ball ball) {
    return fabs(ball.value) + ball.radius < INFINITY;
}

static inline bool ball_is_either_zero(Ball ball) {
    return ball.radius == BALL_EITHER_ZERO.radius && ball.value == 0;
}

/* Whether it holds one number, if the two zeros count as one. */
static inline bool ball_is_exact(Ball ball) {
    return ball.radius == 0 || ball_is_either_zero(ball);
}

/* A value that may or may not have overflowed to -inf, and is at most `bound`. It is undecided, but
 * Softmax and Max give the same for any such value. */
static inline Ball ball_far_below(double bound) {
    return bound <= FAR_BELOW && isfinite(bound) ? (Ball){bound, INFINITY} : BALL_UNDECIDED;
}

static inline bool ball_is_far_below(Ball ball) {
    return ball.radius == INFINITY && ball.value <= FAR_BELOW;
}

/* Undecided, with a likely value unless that could be taken for a bound. */
static inline Ball ball_likely(double value) {
    return (Ball){isfinite(value) && value > FAR_BELOW ? value : 0, INFINITY};
}

/* The most that it can be; infinite or NaN if nothing is known. */
static inline double ball_upper_bound(Ball ball) {
    return ball_is_far_below(ball) ? ball.value : ball.value + ball.radius;
}

/* Whether rounding could have put it on either side of zero. */
static inline bool ball_sign_is_open(Ball ball) {
    return ball.radius > 0 && ball.radius >= fabs(ball.value);
}

/* Whether a target's value is allowed. Anything is, where the ball is undecided. */
static inline bool ball_holds(Ball ball, double value) {
    return fabs(value - ball.value) <= ball.radius || value == ball.value ||
           !ball_is_decided(ball) || (isnan(value) && isnan(ball.value));
}

/* The result of an operator that rounds. `radius` is the error of its arithmetic; this adds
 * flushing and storage, and is undecided where the result could overflow. */
static inline Ball ball_rounded(double value, double radius, const Format *format) {
    radius += format->flush;
    if (format->storage_error > 0)
        radius += format->storage_error * (fabs(value) + radius) + format->storage_step;
    return fabs(value) + radius <= format->largest ? (Ball){value, radius} : BALL_UNDECIDED;
}

/* A value of a tensor's own type, which a target of a lower precision may round once more. */
Ball ball_stored(Ball ball, DType dtype, const Format *format);

/* The ball around `value` that reaches both ends. */
Ball ball_between(double low, double value, double high);

/* A ball that holds all that either does. */
Ball ball_union(Ball first, Ball second);

/* A float attribute, which a runtime may round to the tensor's type or not. */
Ball ball_of_attribute(double value, const Format *format);

/* A tensor of balls. Its arrays are shared between copies and never changed once filled. */
typedef struct {
    DType dtype;
    const Format *format;
    Shape shape;
    Ball *balls;
    int64_t *integers; /* the exact values, for a type that is not a float; else NULL */
    TensorOrigin origin;
    const Tensor *stored; /* for weights that are read where they lie, in the place of `balls` */
} BallTensor;

/* An element of a stored tensor. A runtime may flush a subnormal, or round to its precision. */
static inline Ball ball_of_element(const Tensor *tensor, int64_t element, const Format *format) {
    double value = tensor_real(tensor, element);
    Ball ball = {value, fabs(value) < format->least_normal ? fabs(value) : 0};
    return format->stored_as == tensor->dtype ? ball : ball_stored(ball, tensor->dtype, format);
}

/* An element of a tensor that may be `stored`. */
static inline Ball ball_tensor_at(const BallTensor *tensor, int64_t element) {
    return tensor->stored ? ball_of_element(tensor->stored, element, tensor->format)
                          : tensor->balls[element];
}

/* A tensor whose elements are yet to be set. */
BallTensor ball_tensor_new(Arena *arena, DType dtype, const Format *format, const Shape *shape);

/* A stored tensor as balls. */
BallTensor ball_tensor_exact(Arena *arena, const Tensor *tensor, Precision precision);

/* The values, rounded to the type. */
Tensor ball_tensor_values(Arena *arena, const BallTensor *source);

/* Sets an element of an integer or bool tensor. One out of the type's range is undecided. */
void ball_tensor_set_integer(BallTensor *tensor, int64_t element, Wide value, bool decided);

/* Sets an element of an integer or bool tensor as a Cast from a float does. */
void ball_tensor_set_truncated(BallTensor *tensor, int64_t element, Ball x);

/* Sets an element of any type to a number that the type holds exactly. */
void ball_tensor_set_exact(BallTensor *tensor, int64_t element, int64_t value);

/* Makes an element of any type undecided. */
void ball_tensor_set_undecided(BallTensor *tensor, int64_t element);

/* An element of an integer or bool tensor. Where undecided, it is only a likely one. */
static inline Wide ball_tensor_integer(const BallTensor *tensor, int64_t element) {
    return dtype_widen(tensor->dtype, tensor->integers[element]);
}

/* Passes a part's origin on to a tensor that is put together by moves, before the part's are
 * made. The whole starts with origin_of_nothing. */
void ball_tensor_join(BallTensor *whole, const BallTensor *part, Arena *arena);

/* Copies an element between tensors of one type, with its sizes if `to` has joined `from`. */
void ball_tensor_move(BallTensor *to, int64_t to_element, const BallTensor *from,
                      int64_t from_element);

/* Whether a target's tensor has the expected type and shape. */
static inline bool ball_tensor_matches(const BallTensor *expected, const Tensor *actual) {
    return expected->dtype == actual->dtype && shape_equal(&expected->shape, &actual->shape);
}

/* Whether a target's element is allowed. */
bool ball_tensor_holds(const BallTensor *expected, const Tensor *actual, int64_t element);

/* How much a tensor's radii let a comparison see. */
typedef struct {
    int64_t elements;
    int64_t decided;
    int64_t finite;
    int64_t tight; /* exact, or within 1e-3 of the root mean square; 5e-2 for 16-bit floats */
    double least;  /* of the finite values; both 0 if there are none */
    double greatest;
} BallCensus;

/* Counts a tensor's elements. */
BallCensus ball_tensor_census(const BallTensor *tensor);
