#include "reference/ball.h"

#include <float.h>

Ball ball_stored(Ball ball, DType dtype, const Format *format) {
    if (format->stored_as == dtype || !dtype_in(dtype, DTYPES_FLOAT) || !ball_is_finite(ball))
        return ball;
    double low = ball.value - ball.radius;
    double high = ball.value + ball.radius;
    low = fmin(low, dtype_round(format->stored_as, low));
    high = fmax(high, dtype_round(format->stored_as, high));
    /* A conversion may also stop at the type's lowest value. */
    return low == -INFINITY ? ball_far_below(fmax(high, -format->largest))
                            : ball_between(low, ball.value, high);
}

Ball ball_between(double low, double value, double high) {
    if (low == high || (isnan(low) && isnan(high)))
        return (Ball){value, 0};
    if (!isfinite(low) || !isfinite(high))
        return BALL_UNDECIDED;
    return (Ball){value, high - value > value - low ? high - value : value - low};
}

Ball ball_union(Ball first, Ball second) {
    if (!ball_is_finite(first) || !ball_is_finite(second))
        return ball_is_decided(first) && ball_is_decided(second) && ball_holds(first, second.value)
                   ? first
                   : BALL_UNDECIDED;
    double low = fmin(first.value - first.radius, second.value - second.radius);
    double high = fmax(first.value + first.radius, second.value + second.radius);
    Ball joined = ball_between(low, first.value, high);
    /* The subtraction that made the radius may have rounded down. */
    joined.radius *= 1 + 4 * DBL_EPSILON;
    return joined;
}

Ball ball_of_attribute(double value, const Format *format) {
    return ball_union((Ball){value, 0}, (Ball){dtype_round(format->stored_as, value), 0});
}

BallTensor ball_tensor_new(Arena *arena, DType dtype, const Format *format, const Shape *shape) {
    size_t count = (size_t)shape_count(shape);
    BallTensor tensor = {dtype, format, *shape, arena_take(arena, count * sizeof(Ball))};
    if (!dtype_is_float(dtype))
        tensor.integers = arena_take(arena, count * sizeof(int64_t));
    return tensor;
}

BallTensor ball_tensor_exact(Arena *arena, const Tensor *tensor, Precision precision) {
    const Format *format = format_of(tensor->dtype, precision);
    BallTensor exact = ball_tensor_new(arena, tensor->dtype, format, &tensor->shape);
    int64_t count = tensor_count(tensor);
    for (int64_t i = 0; i < count; i++) {
        exact.balls[i] = ball_of_element(tensor, i, format);
        if (exact.integers)
            exact.integers[i] = tensor_integer(tensor, i);
    }
    return exact;
}

Tensor ball_tensor_values(Arena *arena, const BallTensor *source) {
    Tensor values = tensor_new(arena, source->dtype, &source->shape);
    int64_t count = tensor_count(&values);
    for (int64_t i = 0; i < count; i++) {
        if (source->integers)
            tensor_set_integer(&values, i, source->integers[i]);
        else
            tensor_set_real(&values, i, source->balls[i].value);
    }
    return values;
}

void ball_tensor_set_integer(BallTensor *tensor, int64_t element, Wide value, bool decided) {
    const DTypeInfo *info = dtype_info(tensor->dtype);
    bool fits = value >= info->lowest && value <= info->highest;
    decided = decided && fits;
    tensor->integers[element] = fits ? (int64_t)value : 0;
    tensor->balls[element] =
        decided ? (Ball){value > INT64_MAX ? (double)(uint64_t)value : (double)(int64_t)value, 0}
                : BALL_UNDECIDED;
}

void ball_tensor_set_truncated(BallTensor *tensor, int64_t element, Ball x) {
    if (tensor->dtype == DTYPE_BOOL) {
        ball_tensor_set_integer(tensor, element, x.value != 0,
                                ball_is_exact(x) || !ball_sign_is_open(x));
        return;
    }
    bool decided = fabs(x.value) + x.radius < 0x1p64 &&
                   trunc(x.value - x.radius) == trunc(x.value + x.radius) &&
                   (x.value >= 0 || dtype_info(tensor->dtype)->lowest < 0);
    /* Cast truncates, but the notes on the types below a byte round to nearest. */
    if (dtype_info(tensor->dtype)->packed_bits)
        decided &= rint(x.value - x.radius) == trunc(x.value) &&
                   rint(x.value + x.radius) == trunc(x.value);
    ball_tensor_set_integer(tensor, element, decided ? (Wide)x.value : 0, decided);
}

void ball_tensor_set_exact(BallTensor *tensor, int64_t element, int64_t value) {
    tensor->balls[element] = (Ball){(double)value, 0};
    if (tensor->integers)
        tensor->integers[element] = value;
}

void ball_tensor_set_undecided(BallTensor *tensor, int64_t element) {
    ball_tensor_set_exact(tensor, element, 0);
    tensor->balls[element] = BALL_UNDECIDED;
}

void ball_tensor_join(BallTensor *whole, const BallTensor *part, Arena *arena) {
    if (shape_count(&part->shape) > 0)
        origin_join(&whole->origin, &part->origin, shape_count(&whole->shape), arena);
}

void ball_tensor_move(BallTensor *to, int64_t to_element, const BallTensor *from,
                      int64_t from_element) {
    to->balls[to_element] = ball_tensor_at(from, from_element);
    if (to->integers)
        to->integers[to_element] = from->integers[from_element];
    origin_forget(&to->origin, to_element);
    origin_move(&to->origin, to_element, &from->origin, from_element);
}

bool ball_tensor_holds(const BallTensor *expected, const Tensor *actual, int64_t element) {
    Ball ball = expected->balls[element];
    if (expected->integers)
        return !ball_is_decided(ball) ||
               expected->integers[element] == tensor_integer(actual, element);
    return ball_holds(ball, tensor_real(actual, element));
}

BallCensus ball_tensor_census(const BallTensor *tensor) {
    BallCensus census = {.elements = shape_count(&tensor->shape)};
    double squares = 0;
    for (int64_t i = 0; i < census.elements; i++) {
        Ball ball = tensor->balls[i];
        census.decided += ball_is_decided(ball);
        if (!ball_is_finite(ball))
            continue;
        if (census.finite == 0 || ball.value < census.least)
            census.least = ball.value;
        if (census.finite == 0 || ball.value > census.greatest)
            census.greatest = ball.value;
        census.finite++;
        squares += ball.value * ball.value;
    }
    const Format *format = tensor->format;
    /* A zero that is only allowed to be flushed is as good as exact. */
    double reach =
        4 * format->flush +
        (census.finite > 0 ? format->tight_share * sqrt(squares / (double)census.finite) : 0);
    for (int64_t i = 0; i < census.elements; i++)
        census.tight += tensor->balls[i].radius <= reach;
    return census;
}
