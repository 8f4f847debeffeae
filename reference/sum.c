#include "reference/sum.h"

#include "reference/arithmetic.h"

void sum_round_factors(Sum *sum, const Format *format) {
    if (format->factor_error > 0)
        sum->carried += format->factor_error * (sum->magnitude + sum->carried);
}

void sum_scale(Sum *sum, double factor, const Format *format) {
    if (!isfinite(factor) || sum->magnitude + sum->carried > format->working_limit ||
        (factor == 0 && sum->special != 0))
        sum->carried = INFINITY;
    sum->value *= factor;
    sum->magnitude *= fabs(factor);
    sum->carried *= fabs(factor);
    sum->special *= factor;
}

void sum_scale_stored(Sum *sum, double factor, const Format *format) {
    if (factor != 1)
        sum->carried += format->storage_error * (fabs(sum->value) + sum->magnitude);
    sum_scale(sum, factor, format);
}

void sum_store_terms(Sum *sum, int64_t terms, double times, const Format *format) {
    if (format->storage_error > 0)
        sum->carried += times * (format->storage_error * (sum->magnitude + sum->carried) +
                                 (double)terms * format->storage_step);
    if (times > 0 && sum->magnitude > format->largest)
        sum->carried = INFINITY;
}

Ball sum_ball(const Sum *sum, int64_t terms, const Format *format) {
    if (terms == 0 && sum->carried == 0)
        return (Ball){0, 0};
    double reach = sum->magnitude + sum->carried;
    double radius = sum->carried + roundings_error(format, sum_roundings(terms)) * reach +
                    (double)terms * format->flush;
    if (!(sum->magnitude + radius <= format->working_limit))
        return BALL_UNDECIDED;
    return sum->special != 0 ? (Ball){sum->special, 0} : ball_rounded(sum->value, radius, format);
}

void sum_store(const Sum *sum, int64_t terms, BallTensor *output, int64_t element) {
    output->balls[element] = sum_ball(sum, terms, output->format);
    if (origin_has(&output->origin, FROM_SUM))
        output->origin.sizes[FROM_SUM][element] = sum->magnitude;
}

void integer_sum_add(IntegerSum *sum, const BallTensor *tensor, int64_t element, Wide factor) {
    Wide product = 0;
    sum->undecided |=
        !ball_is_decided(tensor->balls[element]) || sum->magnitude > UINT64_MAX ||
        __builtin_mul_overflow(ball_tensor_integer(tensor, element), factor, &product) ||
        product > UINT64_MAX || product < INT64_MIN;
    if (sum->undecided)
        return;
    sum->value += product;
    sum->magnitude += product < 0 ? -product : product;
}

void integer_sum_scale(IntegerSum *sum, double factor) {
    sum->undecided |=
        !(fabs(factor) <= INT32_MAX) || factor != trunc(factor) || sum->magnitude > UINT64_MAX;
    if (sum->undecided)
        return;
    sum->value *= (int64_t)factor;
    sum->magnitude *= (int64_t)fabs(factor);
}

void integer_sum_store(const IntegerSum *sum, BallTensor *output, int64_t element) {
    bool decided = !sum->undecided && sum->magnitude <= dtype_info(output->dtype)->highest;
    ball_tensor_set_integer(output, element, sum->value, decided);
}

void sum_add_power(Sum *sum, Ball x, int64_t order, const Format *format) {
    x.value = fabs(x.value);
    if (order > 2)
        x = ball_power(x, (Ball){(double)order, 0}, format);
    sum_add(sum, x, order == 2 ? x : (Ball){1, 0});
}

Ball sum_norm(Sum *sum, int64_t terms, int64_t order, const Format *format) {
    sum_store_terms(sum, terms, order > 1, format);
    return ball_root(sum_ball(sum, terms, format), order, format);
}

void sum_add_bias(Sum *sum, Ball bias, double factor, const Format *format) {
    Sum part = {0};
    sum_add(&part, bias, (Ball){1, 0});
    sum_scale_stored(&part, factor, format);
    sum->carried += format->storage_error * (fabs(sum->value) + fabs(part.value));
    if (fmax(fabs(sum->value), fabs(part.value)) > format->largest)
        sum->carried = INFINITY;
    *sum = (Sum){sum->value + part.value, sum->magnitude + part.magnitude,
                 sum->carried + part.carried, sum->special + part.special};
}

Ball two_products(Ball first, Ball first_factor, Ball second, Ball second_factor,
                  const Format *format) {
    Sum sum = {0};
    sum_add(&sum, first, first_factor);
    sum_add(&sum, second, second_factor);
    sum_store_terms(&sum, 2, 1, format);
    return sum_ball(&sum, 2, format);
}
