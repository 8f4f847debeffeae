#include "reference/arithmetic.h"

/* Whether every implementation gives exactly `value`, which is not 0. */
static bool is_exact(Ball x, Ball y, double value, const Format *format) {
    return ball_is_exact(x) && ball_is_exact(y) && fabs(value) >= format->least_normal &&
           dtype_round(format->stored_as, value) == value;
}

/* The bound of a result that may overflow to -inf. Far below 0, an error of a sixteenth, which
 * covers any rewrite, does not matter. */
static Ball bounded_above(double bound, double terms, const Format *format) {
    return ball_far_below(greater(bound + terms / 16, -format->largest));
}

static Ball sum_far_below(Ball x, Ball y, const Format *format) {
    double left = ball_upper_bound(x);
    double right = ball_upper_bound(y);
    if (!(left < format->largest / 8 && right < format->largest / 8))
        return BALL_UNDECIDED;
    return isinf(left + right) ? (Ball){-INFINITY, 0}
                               : bounded_above(left + right, fabs(left) + fabs(right), format);
}

static Ball product_far_below(Ball x, Ball y, const Format *format) {
    Ball factor = x.value < 0 ? y : x;
    double bound = ball_upper_bound(x.value < 0 ? x : y) * (factor.value - factor.radius);
    return ball_is_finite(factor) && factor.value > factor.radius && isfinite(bound)
               ? bounded_above(bound, fabs(bound), format)
               : BALL_UNDECIDED;
}

Ball ball_add(Ball x, Ball y, const Format *format) {
    if (!ball_is_decided(x) || !ball_is_decided(y))
        return sum_far_below(x, y, format);
    double value = x.value + y.value;
    if (!isfinite(value))
        return isfinite(x.value) && isfinite(y.value) ? BALL_UNDECIDED : (Ball){value, 0};
    if (value == 0 && ball_is_exact(x) && ball_is_exact(y))
        return BALL_EITHER_ZERO;
    /* The subtractions show that the sum did not round in double either. */
    if (is_exact(x, y, value, format) && value - x.value == y.value && value - y.value == x.value)
        return (Ball){value, 0};
    double carried = x.radius + y.radius;
    Ball sum = ball_rounded(value, carried + format->unit * (fabs(value) + carried), format);
    return ball_is_decided(sum) ? sum : sum_far_below(x, y, format);
}

Ball ball_subtract(Ball x, Ball y, const Format *format) {
    return ball_is_decided(y) ? ball_add(x, (Ball){-y.value, y.radius}, format) : BALL_UNDECIDED;
}

/* A product or a quotient that IEEE makes infinite or NaN. */
static Ball special_result(Ball x, Ball y, double value) {
    bool has_nan = isnan(x.value) || isnan(y.value);
    bool overflows = isfinite(x.value) && isfinite(y.value) && y.value != 0;
    return !has_nan && (overflows || ball_sign_is_open(x) || ball_sign_is_open(y))
               ? BALL_UNDECIDED
               : (Ball){value, 0};
}

Ball ball_multiply(Ball x, Ball y, const Format *format) {
    if (!ball_is_decided(x) || !ball_is_decided(y))
        return product_far_below(x, y, format);
    double value = x.value * y.value;
    if (!isfinite(value))
        return special_result(x, y, value);
    if ((x.value == 0 && ball_is_exact(x)) || (y.value == 0 && ball_is_exact(y)))
        return BALL_EITHER_ZERO;
    if (is_exact(x, y, value, format) &&
        (format->stored_as != DTYPE_FLOAT64 || fma(x.value, y.value, -value) == 0))
        return (Ball){value, 0};
    double carried = fabs(x.value) * y.radius + fabs(y.value) * x.radius + x.radius * y.radius;
    Ball product = ball_rounded(value, carried + format->unit * (fabs(value) + carried), format);
    return ball_is_decided(product) ? product : product_far_below(x, y, format);
}

/* A runtime may multiply by the reciprocal, rounded or approximate. */
Ball ball_divide(Ball x, Ball y, const Format *format) {
    if (ball_is_far_below(x) && ball_is_finite(y) && y.value > y.radius)
        return product_far_below(x, (Ball){1 / (y.value + y.radius), 0}, format);
    if (!ball_is_decided(x) || !ball_is_decided(y))
        return BALL_UNDECIDED;
    double value = x.value / y.value;
    if (!isfinite(value))
        return special_result(x, y, value);
    if (ball_sign_is_open(y) || (isfinite(y.value) && fabs(y.value) > 1 / format->least_normal))
        return BALL_UNDECIDED;
    if (is_exact(x, y, value, format) && is_power_of_two(y.value))
        return (Ball){value, 0};
    double carried = (x.radius + fabs(value) * y.radius) / (fabs(y.value) - y.radius);
    return ball_rounded(value,
                        carried + (roundings_error(format, 4) + format->storage_error) *
                                      (fabs(value) + carried),
                        format);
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

Ball ball_clamp(Ball x, double low, double high) {
    if (!ball_is_decided(x) || isnan(x.value))
        return BALL_UNDECIDED;
    return ball_between(fmin(fmax(x.value - x.radius, low), high), fmin(fmax(x.value, low), high),
                        fmin(fmax(x.value + x.radius, low), high));
}

double dequantizing_radius(Ball level, Ball zero_point, Ball scale, double error) {
    double size = fabs(level.value) + fabs(zero_point.value);
    double carried = (level.radius + zero_point.radius) * (fabs(scale.value) + scale.radius) +
                     size * scale.radius;
    return carried + error * (size * fabs(scale.value) + carried);
}
