#include "reference/ops/norm.h"

#include "graph/ops/norm.h"
#include "reference/arithmetic.h"
#include "reference/ops.h"
#include "reference/sum.h"

static double square(double x) {
    return x * x;
}

Moments moments_of(const Ball *elements, int64_t count, double epsilon, bool one_pass_variance,
                   const Format *format) {
    double terms = (double)count;
    double total = 0;
    double absolute = 0;
    double radii = 0;
    double squared_radii = 0;
    for (int64_t i = 0; i < count; i++) {
        total += elements[i].value;
        absolute += fabs(elements[i].value);
        radii += elements[i].radius;
        squared_radii += square(elements[i].radius);
    }
    if (count == 0 || !isfinite(total) || !isfinite(radii))
        return (Moments){.has_special = !isfinite(total), .format = format};
    Moments moments = {.format = format,
                       .mean = total / terms,
                       .mean_radius = radii / terms,
                       .input_error = sqrt(squared_radii / terms)};
    double variance = 0;
    for (int64_t i = 0; i < count; i++)
        variance += square(elements[i].value - moments.mean) / terms;
    moments.deviation = sqrt(variance);
    moments.root_mean_square = sqrt(variance + square(moments.mean));
    moments.divisor = sqrt(variance + epsilon);

    double summing = roundings_error(format, terms + 4);
    double size = moments.root_mean_square + moments.input_error;
    double widest = moments.deviation + moments.input_error;
    double narrowest = fmax(moments.deviation - moments.input_error, 0);
    moments.mean_error = summing * (absolute + radii) / terms + format->flush;
    double variance_error =
        summing * widest * (size + widest) + square(moments.mean_error) + format->flush;
    if (one_pass_variance)
        variance_error += 3 * summing * square(size);
    moments.least_divisor = sqrt(fmax(square(narrowest) - variance_error, 0) + epsilon);
    moments.greatest_divisor = sqrt(square(widest) + variance_error + epsilon);

    double sum_of_squares =
        terms * (one_pass_variance ? square(size) : square(widest) + variance_error);
    moments.decided = moments.least_divisor > 0 && isfinite(moments.greatest_divisor) &&
                      2 * sum_of_squares < format->working_limit &&
                      2 * absolute < format->working_limit;
    /* E[x²] - E[x]² can then come out negative, and its root NaN. */
    if (one_pass_variance && variance_error >= square(narrowest) + epsilon)
        moments.decided = false;
    return moments;
}

Ball moments_normalize(const Moments *moments, Ball x) {
    const Format *format = moments->format;
    double centered = x.value - moments->mean;
    double reach = x.radius + moments->mean_radius + moments->mean_error +
                   roundings_error(format, 4) * (fabs(x.value) + fabs(moments->mean));
    double low = centered - reach;
    double high = centered + reach;
    return ball_between(low / (low < 0 ? moments->least_divisor : moments->greatest_divisor),
                        centered / moments->divisor,
                        high / (high > 0 ? moments->least_divisor : moments->greatest_divisor));
}

/* In a 16-bit type, the normalized value and the product are each stored before the sum. */
double norm_affine_error(double scaled, double bias, const Format *format) {
    return (roundings_error(format, 8) + 2 * format->storage_error) * fabs(scaled) +
           roundings_error(format, 8) * fabs(bias);
}

Ball scale_and_shift(Ball normal, Ball scale, Ball bias, const Format *format) {
    double scaled = normal.value * scale.value;
    /* A normalized value that is stored in 16 bits may be subnormal there. */
    normal.radius += ball_rounded(0, 0, format).radius;
    double carried =
        fabs(scale.value) * normal.radius + (fabs(normal.value) + normal.radius) * scale.radius;
    if (!(fabs(scaled) + carried <= format->largest))
        return BALL_UNDECIDED;
    return ball_rounded(
        scaled + bias.value,
        carried + bias.radius +
            norm_affine_error(fabs(scaled) + carried, fabs(bias.value) + bias.radius, format),
        format);
}

static void store_statistics(const Moments *moments, BallTensor *mean, BallTensor *inverse,
                             int64_t group) {
    if (mean)
        mean->balls[group] =
            moments->decided
                ? ball_rounded(moments->mean, moments->mean_radius + moments->mean_error,
                               mean->format)
                : BALL_UNDECIDED;
    if (!inverse)
        return;
    const Format *format = moments->format;
    Ball range = moments->decided ? ball_between(1 / moments->greatest_divisor,
                                                 1 / moments->divisor, 1 / moments->least_divisor)
                                  : BALL_UNDECIDED;
    inverse->balls[group] = ball_rounded(
        range.value, range.radius + roundings_error(format, 8) * (range.value + range.radius),
        inverse->format);
}

/* stash_type, float32 by default, narrows the arithmetic of a float64 tensor too. */
static BallTensor *new_normalized(Evaluation *evaluation, const Node *node) {
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    output->format = format_coarser(output->format, evaluation_input(evaluation, node, 0)->format);
    if (op_attribute(node->op, "stash_type"))
        output->format =
            format_within(output->format, (DType)node_int(node, "stash_type", DTYPE_FLOAT32));
    return output;
}

static void slip_divisor(Moments *moments, Slip slip, const NormForm *form) {
    if (slip != SLIP_UNBIASED_VARIANCE && slip != SLIP_EPSILON_OUTSIDE)
        return;
    double terms = (double)form->length;
    double divisor = slip == SLIP_EPSILON_OUTSIDE
                         ? moments->deviation + form->epsilon
                         : sqrt(square(moments->deviation) * terms / (terms - 1) + form->epsilon);
    double ratio = divisor / moments->divisor;
    moments->divisor = divisor;
    moments->least_divisor *= ratio;
    moments->greatest_divisor *= ratio;
    moments->decided &= isfinite(ratio) && ratio > 0;
}

bool evaluate_norm(Evaluation *evaluation, const Node *node) {
    NormForm form;
    if (!norm_form(&evaluation->inference, node, &form))
        return false;
    evaluation->has_variance = true;
    const Ball *input = evaluation_input(evaluation, node, 0)->balls;
    const Ball *scale = evaluation_input(evaluation, node, 1)->balls;
    const BallTensor *bias = evaluation_input(evaluation, node, 2);
    BallTensor *output = new_normalized(evaluation, node);
    BallTensor *mean = evaluation_new_output(evaluation, node, 1);
    BallTensor *inverse = evaluation_new_output(evaluation, node, 2);
    Walk walk = walk_broadcast(&form.view, &form.scale, &form.bias);
    for (int64_t group = 0; group < form.groups; group++) {
        int64_t start = group * form.length;
        Moments moments = moments_of(input + start, form.length, form.epsilon,
                                     evaluation->options.one_pass_variance, output->format);
        slip_divisor(&moments, evaluation->options.slip, &form);
        store_statistics(&moments, mean, inverse, group);
        for (int64_t i = start; i < start + form.length; i++, walk_next(&walk)) {
            Ball shift = bias ? bias->balls[walk.offset[1]] : (Ball){0, 0};
            if (moments.decided)
                output->balls[i] = scale_and_shift(moments_normalize(&moments, input[i]),
                                                   scale[walk.offset[0]], shift, output->format);
            else
                output->balls[i] = moments.has_special ? (Ball){NAN, 0} : BALL_UNDECIDED;
        }
    }
    return true;
}

bool evaluate_rms_norm(Evaluation *evaluation, const Node *node) {
    NormForm form;
    if (!norm_form(&evaluation->inference, node, &form))
        return false;
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    const BallTensor *scale = evaluation_input(evaluation, node, 1);
    BallTensor *output = new_normalized(evaluation, node);
    BallTensor *inverse = evaluation_new_output(evaluation, node, 1);
    Format working = *output->format;
    working.storage_error = working.storage_step = 0;
    working.largest = working.working_limit;
    for (int64_t group = 0; inverse && form.length == 0 && group < form.groups; group++)
        inverse->balls[group] = BALL_UNDECIDED;
    Walk walk = walk_broadcast(&form.view, &form.scale, &form.bias);
    for (int64_t start = 0; start < form.groups * form.length; start += form.length) {
        Sum squares = {0};
        for (int64_t i = start; i < start + form.length; i++)
            sum_add(&squares, input->balls[i], input->balls[i]);
        sum_scale(&squares, 1 / (double)form.length, &working);
        sum_add(&squares, (Ball){form.epsilon, 0}, (Ball){1, 0});
        Ball divisor = ball_root(sum_ball(&squares, form.length + 3, &working), 2, &working);
        if (inverse)
            inverse->balls[start / form.length] =
                ball_divide((Ball){1, 0}, divisor, inverse->format);
        for (int64_t i = start; i < start + form.length; i++, walk_next(&walk))
            output->balls[i] =
                isnan(divisor.value)
                    ? divisor
                    : scale_and_shift(ball_divide(input->balls[i], divisor, &working),
                                      scale->balls[walk.offset[0]], (Ball){0, 0}, output->format);
    }
    return true;
}

bool evaluate_mean_variance_norm(Evaluation *evaluation, const Node *node) {
    ReduceForm form;
    if (!mean_variance_norm_form(&evaluation->inference, node, &form))
        return false;
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    /* Until opset 29, the definition itself takes the variance in one pass. */
    bool one_pass =
        evaluation->inference.model->opset < 29 || evaluation->options.one_pass_variance;
    evaluation->has_variance = true;
    double epsilon = node_float(node, "epsilon", 1e-9F);
    int64_t length = shape_count(&form.reduced);
    Ball *group = ARENA_NEW(evaluation->inference.arena, Ball, length);
    Walk kept = walk_strided(&form.kept, form.kept_strides);
    Walk within = walk_strided(&form.reduced, form.reduced_strides);
    for (int64_t left = shape_count(&form.kept); left > 0; left--, walk_next(&kept)) {
        for (int64_t k = 0; k < length; k++, walk_next(&within))
            group[k] = input->balls[kept.offset[0] + within.offset[0]];
        Moments moments = moments_of(group, length, 0, one_pass, output->format);
        moments.divisor += epsilon;
        moments.greatest_divisor += epsilon;
        for (int64_t k = 0; k < length; k++, walk_next(&within))
            output->balls[kept.offset[0] + within.offset[0]] =
                moments.decided ? scale_and_shift(moments_normalize(&moments, group[k]),
                                                  (Ball){1, 0}, (Ball){0, 0}, output->format)
                                : BALL_UNDECIDED;
    }
    return true;
}
