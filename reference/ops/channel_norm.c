/* BatchNormalization, LRN, LpNormalization and Dropout. */
#include "graph/ops/norm.h"
#include "reference/arithmetic.h"
#include "reference/ops.h"
#include "reference/ops/norm.h"
#include "reference/rewrites/record.h"
#include "reference/sum.h"

enum { SCALE = 1, BIAS, MEAN, VARIANCE, OPERANDS };

static int64_t channel_element(const Lines *channels, int64_t channel, int64_t k) {
    return lines_start(channels, k) + channel * channels->inner;
}

/* A runtime computes x * factor + (bias - mean * factor). */
static void infer_channel(const BatchNormForm *form, Ball epsilon,
                          const BallTensor *const operands[OPERANDS], int64_t channel,
                          const Format *format, Operation *operation, BallTensor *output) {
    Ball mean = operands[MEAN]->balls[channel];
    Ball bias = operands[BIAS]->balls[channel];
    Ball spread = ball_add(operands[VARIANCE]->balls[channel], epsilon, format);
    Ball factor = spread.value > 0 ? ball_divide(operands[SCALE]->balls[channel],
                                                 ball_root(spread, 2, format), format)
                                   : BALL_UNDECIDED;
    double own_error = roundings_error(format, 8) + 2 * format->storage_error;
    double shift_size = fabs(mean.value * factor.value) + fabs(bias.value);
    double shift_error = own_error * shift_size + fabs(factor.value) * mean.radius + bias.radius;
    operation->right.ball = factor;
    operation->shift = shift_size;
    operation->error = own_error;
    for (int64_t k = 0; k < form->channels.outer * form->channels.inner; k++) {
        int64_t i = channel_element(&form->channels, channel, k);
        argument_seek(&operation->left, i);
        Ball x = operation->left.ball;
        double size = fabs(x.value * factor.value);
        double carried = fabs(factor.value) * x.radius +
                         (fabs(x.value - mean.value) + x.radius + mean.radius) * factor.radius;
        /* As the specification writes it, x is normalized before it is scaled. */
        bool is_normalizable =
            !(fabs(x.value - mean.value) > format->working_limit * sqrt(spread.value)) ||
            isinf(x.value);
        Ball written =
            is_normalizable && size + shift_size <= output->format->largest
                ? ball_rounded((x.value - mean.value) * factor.value + bias.value,
                               carried + own_error * (size + carried) + shift_error, output->format)
                : BALL_UNDECIDED;
        output->balls[i] = operation_widen(operation, written);
        record_element(operation, output, i);
    }
}

static void update_running(BallTensor *running, const BallTensor *old, int64_t channel,
                           Ball current, float momentum) {
    if (!running)
        return;
    Sum sum = {0};
    sum_add(&sum, old->balls[channel], (Ball){momentum, 0});
    sum_add(&sum, current,
            (Ball){1 - (double)momentum, format_of(DTYPE_FLOAT32, PRECISION_FULL)->unit});
    sum_store_terms(&sum, 2, 2, running->format);
    sum_store(&sum, 2, running, channel);
}

static void train(Evaluation *evaluation, const Node *node, const BatchNormForm *form,
                  const BallTensor *const operands[OPERANDS], const Format *format,
                  BallTensor *output) {
    BallTensor *running_mean = evaluation_new_output(evaluation, node, 1);
    BallTensor *running_variance = evaluation_new_output(evaluation, node, 2);
    int64_t length = form->channels.outer * form->channels.inner;
    Ball *group = ARENA_NEW(evaluation->inference.arena, Ball, length);
    evaluation->has_variance = true;
    for (int64_t channel = 0; channel < form->channels.length; channel++) {
        for (int64_t k = 0; k < length; k++)
            group[k] = operands[0]->balls[channel_element(&form->channels, channel, k)];
        Moments moments =
            moments_of(group, length, form->epsilon, evaluation->options.one_pass_variance, format);
        for (int64_t k = 0; k < length; k++)
            output->balls[channel_element(&form->channels, channel, k)] =
                moments.decided ? scale_and_shift(moments_normalize(&moments, group[k]),
                                                  operands[SCALE]->balls[channel],
                                                  operands[BIAS]->balls[channel],
                                                  format_coarser(output->format, format))
                                : BALL_UNDECIDED;
        Ball mean = {moments.mean, moments.mean_radius + moments.mean_error};
        Ball variance =
            ball_between(pow(moments.least_divisor, 2) - form->epsilon, pow(moments.deviation, 2),
                         pow(moments.greatest_divisor, 2) - form->epsilon);
        variance.radius += roundings_error(format, 4) * form->epsilon;
        update_running(running_mean, operands[MEAN], channel,
                       moments.decided ? mean : BALL_UNDECIDED, form->momentum);
        update_running(running_variance, operands[VARIANCE], channel,
                       moments.decided ? variance : BALL_UNDECIDED, form->momentum);
    }
}

bool evaluate_batch_norm(Evaluation *evaluation, const Node *node) {
    BatchNormForm form;
    if (!batch_norm_form(&evaluation->inference, node, &form))
        return false;
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    const BallTensor *operands[OPERANDS];
    const Format *format = output->format;
    for (size_t position = 0; position < OPERANDS; position++) {
        operands[position] = evaluation_input(evaluation, node, position);
        format = format_coarser(format, operands[position]->format);
    }
    if (form.training) {
        train(evaluation, node, &form, operands, format, output);
        return true;
    }
    evaluation_record_sum(evaluation, output, operands[0]->origin.steps[FROM_SUM] + 2);
    Operation operation =
        evaluation_operation(evaluation, OPERATION_NORMALIZE, operands[0], NULL, output);
    Ball epsilon = ball_of_attribute(form.epsilon, format);
    /* The default is written as a decimal, which float64 holds better than the attribute does. */
    if (!node_attribute(node, "epsilon"))
        epsilon = ball_union(epsilon, (Ball){1e-5, 0});
    for (int64_t channel = 0; channel < form.channels.length; channel++)
        infer_channel(&form, epsilon, operands, channel, format, &operation, output);
    return true;
}

bool evaluate_lrn(Evaluation *evaluation, const Node *node) {
    LrnForm form = lrn_form(&evaluation->inference, node);
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    const Format *format = output->format;
    const Lines *channels = &form.channels;
    /* The attributes are float32, and so may their quotient be. */
    double share = form.alpha / (double)form.size;
    Ball weight = {share, 2 * format_within(format, DTYPE_FLOAT32)->unit * fabs(share)};
    int64_t count = shape_count(&output->shape);
    if (!evaluation_afford(evaluation,
                           (double)count * fmin((double)form.size, (double)channels->length)))
        return false;
    for (int64_t i = 0; i < count; i++) {
        int64_t channel = i / channels->inner % channels->length;
        int64_t first = channel > form.before ? -form.before : -channel;
        int64_t last = channels->length - 1 - channel < form.after ? channels->length - 1 - channel
                                                                   : form.after;
        Sum squares = {0};
        for (int64_t k = first; k <= last; k++)
            sum_add(&squares, input->balls[i + k * channels->inner],
                    input->balls[i + k * channels->inner]);
        Ball base =
            ball_add(ball_multiply(sum_ball(&squares, last - first + 1, format), weight, format),
                     (Ball){form.bias, 0}, format);
        output->balls[i] = ball_is_finite(base)
                               ? ball_divide(input->balls[i],
                                             ball_power(base, (Ball){form.beta, 0}, format), format)
                               : BALL_UNDECIDED;
    }
    return true;
}

bool evaluate_lp_norm(Evaluation *evaluation, const Node *node) {
    Lines form;
    if (!lp_norm_form(&evaluation->inference, node, &form))
        return false;
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    int64_t order = node_int(node, "p", 2);
    for (int64_t line = 0; line < form.outer * form.inner; line++) {
        int64_t start = lines_start(&form, line);
        Sum sum = {0};
        bool all_zero = true;
        for (int64_t k = 0; k < form.length; k++) {
            Ball x = input->balls[start + k * form.inner];
            all_zero &= x.value == 0 && x.radius == 0;
            sum_add_power(&sum, x, order, output->format);
        }
        Ball norm = sum_norm(&sum, form.length, order, output->format);
        for (int64_t k = 0; k < form.length; k++) {
            int64_t i = start + k * form.inner;
            output->balls[i] = all_zero ? ball_rounded(0, 0, output->format)
                                        : ball_divide(input->balls[i], norm, output->format);
        }
    }
    return true;
}

/* In training, which elements are dropped is random: each may be 0, or scaled up. */
bool evaluate_dropout(Evaluation *evaluation, const Node *node) {
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    const BallTensor *given_ratio = evaluation_input(evaluation, node, 1);
    const BallTensor *training = evaluation_input(evaluation, node, 2);
    BallTensor *mask = evaluation_new_output(evaluation, node, 1);
    Ball ratio = given_ratio ? given_ratio->balls[0] : (Ball){0.5, 0};
    bool drops = training && (training->balls[0].value != 0 || training->balls[0].radius > 0) &&
                 (ratio.value != 0 || ratio.radius > 0);
    if (drops && !(ratio.value >= 0 && ratio.value < 1))
        return FAIL(evaluation->inference.status, STATUS_INVALID, "the ratio %g is outside [0, 1)",
                    ratio.value);
    const Format *format = format_within(output->format, DTYPE_FLOAT32);
    Ball kept = ball_add((Ball){1, 0}, (Ball){-ratio.value, ratio.radius}, format);
    int64_t count = shape_count(&output->shape);
    for (int64_t i = 0; drops && i < count; i++)
        output->balls[i] = ball_union(ball_divide(input->balls[i], kept, format), (Ball){0, 0});
    if (!drops)
        *output = *input;
    /* Before opset 12, nothing is said of the mask outside training. */
    for (int64_t i = 0; mask && i < count; i++) {
        if (drops || evaluation->inference.model->opset < 12)
            ball_tensor_set_undecided(mask, i);
        else
            ball_tensor_set_exact(mask, i, 1);
    }
    return true;
}
