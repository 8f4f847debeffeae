#include "reference/ops/softmax.h"

#include "graph/ops/softmax.h"
#include "reference/extreme.h"
#include "reference/ops.h"

double softmax_error(int64_t length, const Format *format) {
    return roundings_error(format, (double)length + 20) + 2 * format->storage_error;
}

static Weight weigh(Ball x, double peak, const Format *format) {
    if (x.value == -INFINITY)
        return (Weight){0, 0, 0};
    double distance = x.value - peak;
    if (ball_is_far_below(x))
        return (Weight){0, 0, distance < 0 ? exp(distance * 15 / 16) : INFINITY};
    double reach =
        x.radius + (3 * format->unit + format->storage_error) * (fabs(distance) + x.radius);
    return (Weight){exp(distance - reach), exp(distance), exp(distance + reach)};
}

/* An element is least when it is low and the others are high, and the other way round. */
static Ball share_of(Weight own, Weight total, double error, const Format *format) {
    double value = own.middle / total.middle;
    double low = own.low / (own.low + fmax(total.high - own.high, 0));
    double high = own.high / (own.high + fmax(total.low - own.low, 0));
    Ball share = ball_between(low, value, high);
    return ball_rounded(value, share.radius + error * (value + share.radius), format);
}

/* The logarithm may be taken of the share, or as x - (max + log(sum)). */
static Ball log_share_of(Ball x, double peak, Weight total, double error, const Format *format) {
    if (x.value == -INFINITY)
        return x;
    if (ball_is_far_below(x))
        return BALL_UNDECIDED;
    Ball log_total = ball_between(log(total.low), log(total.middle), log(total.high));
    double value = x.value - peak - log_total.value;
    double rounding = (8 * format->unit + 2 * format->storage_error) * fabs(value) +
                      2 * format->unit * fabs(peak);
    return ball_rounded(value, x.radius + log_total.radius + error + rounding, format);
}

void softmax_row(const SoftmaxForm *form, const Ball *input, Ball *output, Weight *weights,
                 bool logarithm, const Format *format) {
    double peak = -INFINITY;
    bool decided = true;
    bool has_nan = false;
    for (int64_t k = 0; k < form->length; k++) {
        Ball x = input[k * form->inner];
        if (ball_is_far_below(x))
            continue;
        decided &= ball_is_decided(x);
        has_nan |= isnan(x.value);
        peak = x.value > peak ? x.value : peak;
    }
    /* With an infinite peak, the answer depends on whether the maximum is subtracted. */
    decided &= isfinite(peak);
    Weight total = {0, 0, 0};
    for (int64_t k = 0; decided && !has_nan && k < form->length; k++) {
        weights[k] = weigh(input[k * form->inner], peak, format);
        total = (Weight){total.low + weights[k].low, total.middle + weights[k].middle,
                         total.high + weights[k].high};
    }
    /* Past this spread, `total.high - own.high` would cancel in double. */
    decided &= total.high < 0x1p20 * total.low;
    double error = softmax_error(form->length, format);
    for (int64_t k = 0; k < form->length; k++) {
        Ball *result = &output[k * form->inner];
        if (has_nan || !decided)
            *result = has_nan ? (Ball){NAN, 0} : BALL_UNDECIDED;
        else
            *result = logarithm ? log_share_of(input[k * form->inner], peak, total, error, format)
                                : share_of(weights[k], total, error, format);
    }
}

bool evaluate_softmax(Evaluation *evaluation, const Node *node) {
    SoftmaxForm form;
    if (!softmax_form(&evaluation->inference, node, &form))
        return false;
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    Weight *weights = ARENA_NEW(evaluation->inference.arena, Weight, form.length);
    for (int64_t row = 0; row < form.outer * form.inner; row++) {
        int64_t start = lines_start(&form, row);
        softmax_row(&form, input->balls + start, output->balls + start, weights,
                    node->op == OP_LOG_SOFTMAX, output->format);
    }
    return true;
}

bool evaluate_hardmax(Evaluation *evaluation, const Node *node) {
    SoftmaxForm form;
    if (!softmax_form(&evaluation->inference, node, &form))
        return false;
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    for (int64_t row = 0; row < form.outer * form.inner; row++) {
        bool decided;
        int64_t winner = line_extreme(input, &form, row, GREATEST, false, &decided);
        /* Alone in its line, NaN is compared with nothing. */
        Ball first = input->balls[lines_start(&form, row)];
        decided = decided && (form.length != 1 || (ball_is_decided(first) && !isnan(first.value)));
        for (int64_t k = 0; k < form.length; k++)
            output->balls[lines_start(&form, row) + k * form.inner] =
                (Ball){k == winner, decided ? 0 : INFINITY};
    }
    return true;
}
