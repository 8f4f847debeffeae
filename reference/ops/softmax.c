#include "reference/ops/softmax.h"

#include "graph/ops/softmax.h"
#include "reference/ops.h"

/* exp(x - max) for the least, the true and the greatest x. */
typedef struct {
    double low;
    double middle;
    double high;
} Weight;

double softmax_error(int64_t length, const Format *format) {
    return roundings_error(format, (double)length + 20) + 2 * format->storage_error;
}

static Weight weigh(Ball x, double peak, const Format *format) {
    if (x.value == -INFINITY)
        return (Weight){0, 0, 0};
    double distance = x.value - peak;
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

static void softmax_row(const SoftmaxForm *form, const Ball *input, Ball *output, Weight *weights,
                        const Format *format) {
    double peak = -INFINITY;
    bool decided = true;
    bool has_nan = false;
    for (int64_t k = 0; k < form->length; k++) {
        Ball x = input[k * form->inner];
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
    for (int64_t k = 0; k < form->length; k++)
        output[k * form->inner] = has_nan   ? (Ball){NAN, 0}
                                  : decided ? share_of(weights[k], total, error, format)
                                            : BALL_UNDECIDED;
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
        softmax_row(&form, input->balls + start, output->balls + start, weights, output->format);
    }
    return true;
}
