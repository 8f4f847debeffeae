#include "reference/sum.h"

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

void sum_merge(Sum *sum, const Sum *other) {
    sum->value += other->value;
    sum->magnitude += other->magnitude;
    sum->carried += other->carried;
    sum->special += other->special;
}

void sum_store(const Sum *sum, int64_t terms, BallTensor *output, int64_t element) {
    const Format *format = output->format;
    double reach = sum->magnitude + sum->carried;
    double radius = sum->carried + roundings_error(format, sum_roundings(terms)) * reach +
                    (double)terms * format->flush;
    if (!(sum->magnitude + radius <= format->working_limit))
        output->balls[element] = BALL_UNDECIDED;
    else if (sum->special != 0)
        output->balls[element] = (Ball){sum->special, 0};
    else
        output->balls[element] = ball_rounded(sum->value, radius, output->format);
    if (output->magnitudes)
        output->magnitudes[element] = sum->magnitude;
}

void integer_sum_add(IntegerSum *sum, const BallTensor *tensor, int64_t element, int64_t factor) {
    sum->undecided |= !ball_is_decided(tensor->balls[element]) || sum->magnitude > INT64_MAX;
    if (sum->undecided)
        return;
    __int128 product = (__int128)tensor->integers[element] * factor;
    sum->value += product;
    sum->magnitude += product < 0 ? -product : product;
}

void integer_sum_scale(IntegerSum *sum, double factor) {
    sum->undecided |=
        !(fabs(factor) <= INT32_MAX) || factor != trunc(factor) || sum->magnitude > INT64_MAX;
    if (sum->undecided)
        return;
    sum->value *= (int64_t)factor;
    sum->magnitude *= (int64_t)fabs(factor);
}

void integer_sum_store(const IntegerSum *sum, BallTensor *output, int64_t element) {
    bool decided = !sum->undecided && sum->magnitude <= dtype_info(output->dtype)->highest;
    ball_tensor_set_integer(output, element, sum->value, decided);
}
