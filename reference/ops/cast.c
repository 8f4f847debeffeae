/* Cast and CastLike. */

#include "reference/ops.h"

/* An explicit Cast rounds, overflow included, where other operators may keep more precision. */
static Ball round_ball(Ball x, DType dtype, const Format *format) {
    if (ball_is_either_zero(x))
        return x;
    if (!ball_is_decided(x) ||
        (isfinite(x.value) && x.radius > 0 && dtype_round(dtype, x.value - x.radius) == -INFINITY &&
         dtype_round(dtype, x.value + x.radius) > -INFINITY))
        return ball_far_below(fmax(ball_upper_bound(x) * 15 / 16, -format->largest));
    Ball rounded = ball_between(dtype_round(dtype, x.value - x.radius), dtype_round(dtype, x.value),
                                dtype_round(dtype, x.value + x.radius));
    if (fabs(rounded.value) < format->least_normal && (rounded.value != 0 || ball_sign_is_open(x)))
        rounded.radius += format->flush;
    return rounded;
}

/* A 16-bit float may be reached through float32, which rounds twice. */
static Ball to_float(const BallTensor *input, int64_t element, DType dtype, const Format *format) {
    Ball x = input->balls[element];
    bool is_integer = input->integers && ball_is_decided(x);
    Ball direct = is_integer
                      ? (Ball){dtype_round_integer(dtype, ball_tensor_integer(input, element)), 0}
                      : round_ball(x, dtype, format);
    if (!dtype_in(dtype, DTYPES_HALF) || (!is_integer && input->dtype != DTYPE_FLOAT64))
        return direct;
    return ball_union(direct, round_ball(round_ball(x, DTYPE_FLOAT32, format), dtype, format));
}

bool evaluate_cast(Evaluation *evaluation, const Node *node) {
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    DType dtype = model_value(evaluation->inference.model, node_output(node, 0))->dtype;
    const Format *format = format_of(dtype, evaluation->options.precision);
    bool keeps_every_value =
        dtype == input->dtype ||
        (dtype_is_float(input->dtype) && dtype_is_float(dtype) &&
         dtype_info(dtype)->size > dtype_info(input->dtype)->size && format->stored_as == dtype);
    if (keeps_every_value) {
        evaluation->values[node_output(node, 0)] = *input;
        evaluation->values[node_output(node, 0)].dtype = dtype;
        evaluation->values[node_output(node, 0)].format = format;
        return true;
    }
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    int64_t count = shape_count(&output->shape);
    for (int64_t i = 0; i < count; i++) {
        Ball x = input->balls[i];
        if (input->integers && output->integers)
            ball_tensor_set_integer(output, i,
                                    dtype_widen(dtype, dtype_wrap(dtype, input->integers[i])),
                                    ball_is_decided(x));
        else if (output->integers)
            ball_tensor_set_truncated(output, i, x);
        else if (evaluation->options.lax_casts && ball_is_finite(x) && dtype_in(dtype, DTYPES_HALF))
            output->balls[i] = ball_rounded(x.value, x.radius, format);
        else
            output->balls[i] = ball_stored(to_float(input, i, dtype, format), dtype, format);
    }
    return true;
}
