#include "reference/arithmetic.h"

/* Whether every order of evaluation gives exactly `value`. A zero is left out, since its sign
 * depends on the order. */
static bool is_exact(Term left, Term right, double value, const Format *format) {
    return left.ball.radius + right.ball.radius + left.roundings + right.roundings == 0 &&
           fabs(value) >= format->least_normal && dtype_round(format->stored_as, value) == value;
}

/* What `other` suffers if a runtime adds it at the start of the chain that made `chained`. */
static double reordering_error(Term chained, Term other, const Format *format) {
    if (chained.roundings == 0)
        return 0;
    return (roundings_error(format, chained.roundings + 1) + format->storage_error) *
           other.magnitude;
}

Ball terms_add(Term left, Term right, const Format *format, double *magnitude) {
    double value = left.ball.value + right.ball.value;
    *magnitude = left.magnitude + right.magnitude;
    if (!isfinite(value))
        return isfinite(left.ball.value) && isfinite(right.ball.value) ? BALL_UNDECIDED
                                                                       : (Ball){value, 0};
    /* The subtractions show that the sum did not round in double either. */
    if (is_exact(left, right, value, format) && value - left.ball.value == right.ball.value &&
        value - right.ball.value == left.ball.value)
        return (Ball){value, 0};
    double carried = left.ball.radius + right.ball.radius;
    if (left.roundings + right.roundings == 0)
        return ball_rounded(value, carried + format->unit * (fabs(value) + carried), format);
    if (*magnitude > format->working_limit)
        return BALL_UNDECIDED;
    double reordered =
        reordering_error(left, right, format) + reordering_error(right, left, format);
    return ball_rounded(value,
                        carried + (format->unit + format->storage_error) * (*magnitude + carried) +
                            reordered,
                        format);
}

Ball terms_subtract(Term left, Term right, const Format *format, double *magnitude) {
    right.ball.value = -right.ball.value;
    return terms_add(left, right, format, magnitude);
}

/* A product or a quotient that IEEE makes infinite or NaN. */
static Ball special_result(Term left, Term right, double value) {
    bool has_nan = isnan(left.ball.value) || isnan(right.ball.value);
    bool overflows =
        isfinite(left.ball.value) && isfinite(right.ball.value) && right.ball.value != 0;
    /* Folded into the terms of a sum, an infinite factor meets zeros and both signs. */
    bool may_be_folded = (left.roundings > 0 && isfinite(left.ball.value)) ||
                         (right.roundings > 0 && isinf(left.ball.value));
    return !has_nan && (overflows || may_be_folded || ball_sign_is_open(left.ball) ||
                        ball_sign_is_open(right.ball))
               ? BALL_UNDECIDED
               : (Ball){value, 0};
}

Ball terms_multiply(Term left, Term right, const Format *format, double *magnitude) {
    Ball x = left.ball;
    Ball y = right.ball;
    double value = x.value * y.value;
    *magnitude = fmax(left.magnitude * fabs(y.value), fabs(x.value) * right.magnitude);
    if (!isfinite(value))
        return special_result(left, right, value);
    if (is_exact(left, right, value, format) &&
        (format->stored_as != DTYPE_FLOAT64 || fma(x.value, y.value, -value) == 0))
        return (Ball){value, 0};
    double carried = fabs(x.value) * y.radius + fabs(y.value) * x.radius + x.radius * y.radius;
    bool is_chained = left.roundings + right.roundings > 0;
    /* With the factor folded into its terms, a sum rounds even if it was exact. */
    if (is_chained)
        carried = fmax(carried, format->unit * fabs(value));
    double folded = is_chained ? format->storage_error : 0;
    return ball_rounded(value, carried + (format->unit + folded) * (*magnitude + carried), format);
}

static bool is_power_of_two(double value) {
    int exponent;
    return fabs(frexp(value, &exponent)) == 0.5;
}

/* A runtime may multiply by the reciprocal, rounded or approximate. */
Ball terms_divide(Term left, Term right, const Format *format, double *magnitude) {
    Ball x = left.ball;
    Ball y = right.ball;
    double value = x.value / y.value;
    *magnitude = left.magnitude / fabs(y.value);
    if (!isfinite(value))
        return special_result(left, right, value);
    if (ball_sign_is_open(y) || (isfinite(y.value) && fabs(y.value) > 1 / format->least_normal))
        return BALL_UNDECIDED;
    /* Such a divisor is exact wherever in a chain a runtime moves it. */
    if (is_exact((Term){x}, right, value, format) && is_power_of_two(y.value))
        return (Ball){value, 0};
    double carried = (x.radius + fabs(value) * y.radius) / (fabs(y.value) - y.radius);
    return ball_rounded(value,
                        carried + (roundings_error(format, 4) + format->storage_error) *
                                      (*magnitude + carried),
                        format);
}

static Term fresh(Ball ball) {
    return (Term){ball, fabs(ball.value)};
}

static Ball apply(TermOperation operation, Ball x, Ball y, const Format *format) {
    double magnitude;
    return ball_is_decided(x) && ball_is_decided(y)
               ? operation(fresh(x), fresh(y), format, &magnitude)
               : BALL_UNDECIDED;
}

Ball ball_add(Ball x, Ball y, const Format *format) {
    return apply(terms_add, x, y, format);
}

Ball ball_multiply(Ball x, Ball y, const Format *format) {
    return apply(terms_multiply, x, y, format);
}

Ball ball_divide(Ball x, Ball y, const Format *format) {
    return apply(terms_divide, x, y, format);
}

/* A power may be computed as exp(y log x), whose error grows with the result's logarithm. */
static Ball rounded_power(Ball image, const Format *format) {
    double size = fabs(image.value) + image.radius;
    double roundings = 16 + (size > 0 ? 4 * fabs(log(size)) : 0);
    if (!(size <= format->working_limit / 4))
        return BALL_UNDECIDED;
    return ball_rounded(
        image.value, image.radius + (roundings * format->unit + 2 * format->storage_error) * size,
        format);
}

Ball ball_power(Ball x, Ball y, const Format *format) {
    if (!ball_is_decided(x) || !ball_is_decided(y))
        return BALL_UNDECIDED;
    double value = pow(x.value, y.value);
    bool exact = x.radius + y.radius == 0;
    bool whole = y.radius == 0 && y.value == trunc(y.value) && fabs(y.value) <= 0x1p24;
    /* C's pow has rules of its own here, which a root or exp(y log x) does not follow. */
    if (!isfinite(y.value) || (!isfinite(x.value) && (!whole || y.value == 0)))
        return isnan(value) && x.radius + y.radius == 0 ? (Ball){NAN, 0} : BALL_UNDECIDED;
    if (!isfinite(x.value) || (x.value == 0 && y.value < 0 && exact))
        return value == 0                   ? ball_rounded(0, 0, format)
               : whole || !signbit(x.value) ? (Ball){value, 0}
                                            : BALL_UNDECIDED;
    if (x.value - x.radius < 0 && !whole)
        return x.value + x.radius < 0 && ceil(y.value - y.radius) > y.value + y.radius
                   ? (Ball){NAN, 0}
                   : BALL_UNDECIDED;
    double low = value;
    double high = value;
    for (int corner = 0; !exact && corner < 4; corner++) {
        double at = pow(x.value + (corner & 1 ? x.radius : -x.radius),
                        y.value + (corner & 2 ? y.radius : -y.radius));
        low = fmin(low, at);
        high = fmax(high, at);
    }
    if (ball_sign_is_open(x) && y.value != 0)
        low = y.value > 0 ? fmin(low, 0) : -INFINITY;
    return rounded_power(ball_between(low, value, high), format);
}

Ball ball_root(Ball x, int64_t order, const Format *format) {
    if (order == 1 || !ball_is_finite(x))
        return x;
    double low = fmax(x.value - x.radius, 0);
    if (order == 2) {
        Ball root = ball_between(sqrt(low), sqrt(x.value), sqrt(x.value + x.radius));
        return ball_rounded(root.value,
                            root.radius + roundings_error(format, 4) * (root.value + root.radius),
                            format);
    }
    double exponent = 1 / (double)order;
    return rounded_power(
        ball_between(pow(low, exponent), pow(x.value, exponent), pow(x.value + x.radius, exponent)),
        format);
}
