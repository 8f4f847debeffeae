/* Linear quantization. */
#include "graph/ops/quantize.h"

#include "reference/ops.h"
#include "reference/ops/cast.h"

static int64_t parameter_of(const QuantizeForm *form, int64_t element) {
    const Lines *lines = &form->lines;
    return element / lines->inner / lines->length * form->outer_stride +
           element / lines->inner % lines->length / form->block * form->block_stride +
           element % lines->inner * form->inner_stride;
}

/* Rounds, shifts and saturates. It is undecided unless both ends of the ball give one integer. */
static void store_quantized(Ball quotient, Ball zero_point, BallTensor *output, int64_t element) {
    const DTypeInfo *info = dtype_info(output->dtype);
    double ends[2];
    for (int side = 0; side < 2; side++)
        ends[side] = fmin(fmax(rint(quotient.value + (side ? quotient.radius : -quotient.radius)) +
                                   zero_point.value,
                               (double)info->lowest),
                          (double)info->highest);
    ball_tensor_set_integer(output, element, (int64_t)ends[0],
                            ends[0] == ends[1] && !isnan(quotient.value) &&
                                ball_is_decided(zero_point));
}

/* For floats and int32, the formula has a zero point, and ONNX's own reference ignores it. */
static bool is_plain_zero(Ball zero_point) {
    return zero_point.value == 0 && ball_is_exact(zero_point);
}

bool evaluate_quantize(Evaluation *evaluation, const Node *node) {
    QuantizeForm form;
    if (!quantize_form(&evaluation->inference, node, &form))
        return false;
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    const BallTensor *scale = evaluation_input(evaluation, node, 1);
    const BallTensor *zero_point = evaluation_input(evaluation, node, 2);
    output->origin.steps[FROM_QUANTIZER] = 1;
    DType precision;
    if (!node_dtype(node, "precision", scale->dtype, &precision, evaluation->inference.status))
        return false;
    if (!dtype_is_float(precision))
        return FAIL(evaluation->inference.status, STATUS_UNDECIDED,
                    "the specification does not say how a division in integers rounds");
    const Format *format =
        format_coarser(format_of(precision, evaluation->options.precision), scale->format);
    int64_t count = shape_count(&output->shape);
    for (int64_t i = 0; i < count; i++) {
        int64_t at = parameter_of(&form, i);
        /* Both operands are first cast to the type of the division. */
        Ball x = ball_stored(input->balls[i], DTYPE_FLOAT64, format);
        Ball step = ball_stored(scale->balls[at], DTYPE_FLOAT64, format);
        Ball quotient = step.value == 0 ? BALL_UNDECIDED : ball_divide(x, step, format);
        Ball zero = zero_point ? zero_point->balls[at] : (Ball){0, 0};
        if (output->integers)
            store_quantized(quotient, zero, output, i);
        else
            output->balls[i] =
                is_plain_zero(zero)
                    ? round_to_small_float(evaluation, node, ball_add(quotient, zero, format),
                                           output->dtype)
                    : BALL_UNDECIDED;
    }
    return true;
}

/* A runtime may scale x and the zero point apart, and subtract afterwards. */
bool evaluate_dequantize(Evaluation *evaluation, const Node *node) {
    QuantizeForm form;
    if (!quantize_form(&evaluation->inference, node, &form))
        return false;
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    const BallTensor *scale = evaluation_input(evaluation, node, 1);
    const BallTensor *zero_point = evaluation_input(evaluation, node, 2);
    const Format *format = output->format;
    evaluation_record_sum(evaluation, output, 2);
    if (input->integers && dtype_bits(input->dtype) <= 8) {
        BallCensus scales = ball_tensor_census(scale);
        output->origin.steps[FROM_DEQUANTIZER] = greater(-scales.least, scales.greatest);
    }
    Operation operation =
        evaluation_operation(evaluation, OPERATION_DEQUANTIZE, input, scale, output);
    int64_t count = shape_count(&output->shape);
    for (int64_t i = 0; i < count; i++) {
        int64_t at = parameter_of(&form, i);
        Ball x = input->balls[i];
        Ball zero = zero_point ? zero_point->balls[at] : (Ball){0, 0};
        Ball step = ball_stored(scale->balls[at], scale->dtype, format);
        double size = fabs(x.value) + fabs(zero.value);
        output->origin.sizes[FROM_SUM][i] = size * fabs(step.value);
        double radius = dequantizing_radius(
            x, zero, step,
            roundings_error(format, 3) + 2 * format_coarser(format, scale->format)->storage_error);
        bool decided = size <= format->largest && ball_is_decided(x) &&
                       ((input->integers && input->dtype != DTYPE_INT32) || is_plain_zero(zero));
        Ball written = decided ? ball_rounded((x.value - zero.value) * step.value, radius, format)
                               : BALL_UNDECIDED;
        if (!isfinite(x.value) && is_plain_zero(zero))
            written = ball_multiply(x, step, format);
        argument_seek(&operation.right, at);
        output->balls[i] = operation_widen(&operation, written);
    }
    return true;
}

bool evaluate_dynamic_quantize(Evaluation *evaluation, const Node *node) {
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    BallTensor *scale = evaluation_new_output(evaluation, node, 1);
    BallTensor *zero_point = evaluation_new_output(evaluation, node, 2);
    const Format *format = scale->format;
    output->origin.steps[FROM_QUANTIZER] = zero_point->origin.steps[FROM_QUANTIZER] = 1;
    Ball ends[] = {{0, 0}, {0, 0}};
    BallTensor range = {DTYPE_FLOAT32, format, .balls = ends};
    int64_t count = shape_count(&output->shape);
    for (int64_t i = 0; i < count; i++) {
        keep_extreme(&range, 0, input, i, LEAST);
        keep_extreme(&range, 1, input, i, GREATEST);
    }
    Ball below = {-ends[0].value, ends[0].radius};
    Ball step = ball_divide(ball_add(ends[1], below, format), (Ball){UINT8_MAX, 0}, format);
    /* The formulas divide by the range, and nothing says what a range of 0 gives. */
    scale->balls[0] = step =
        ball_is_finite(step) && step.value > step.radius ? step : BALL_UNDECIDED;
    store_quantized(ball_divide(below, step, format), (Ball){0, 0}, zero_point, 0);
    for (int64_t i = 0; i < count; i++)
        store_quantized(ball_divide(input->balls[i], step, format), zero_point->balls[0], output,
                        i);
    return true;
}
