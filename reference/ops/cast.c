/* Cast. */

#include "reference/ops.h"

/* An explicit Cast rounds, overflow included, where other operators may keep more precision. */
static Ball round_ball(Ball x, DType dtype, const Format *format) {
    if (!ball_is_decided(x))
        return x;
    Ball rounded = ball_between(dtype_round(dtype, x.value - x.radius), dtype_round(dtype, x.value),
                                dtype_round(dtype, x.value + x.radius));
    if (rounded.value == 0 && ball_sign_is_open(x))
        rounded.radius += format->flush;
    return rounded;
}

/* Converts without passing through double, which would round twice. */
static Ball round_integer(int64_t value, DType dtype) {
    return (Ball){dtype_round(dtype, (float)value), 0};
}

static void truncate_ball(Ball x, BallTensor *output, int64_t element) {
    if (output->dtype == DTYPE_BOOL) {
        ball_tensor_set_integer(output, element, x.value != 0, !ball_sign_is_open(x));
        return;
    }
    bool decided =
        fabs(x.value) + x.radius < 0x1p64 && trunc(x.value - x.radius) == trunc(x.value + x.radius);
    ball_tensor_set_integer(output, element, decided ? (__int128)x.value : 0, decided);
}

bool evaluate_cast(Evaluation *evaluation, const Node *node) {
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    DType dtype = model_value(evaluation->inference.model, node_output(node, 0))->dtype;
    const Format *format = format_of(dtype, evaluation->options.precision);
    bool keeps_every_value =
        dtype_is_float(input->dtype) && dtype_is_float(dtype) &&
        (dtype == input->dtype ||
         (dtype_info(dtype)->size > dtype_info(input->dtype)->size && format->stored_as == dtype));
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
            ball_tensor_set_integer(output, i, dtype_wrap(dtype, input->integers[i]),
                                    ball_is_decided(x));
        else if (output->integers)
            truncate_ball(x, output, i);
        else
            output->balls[i] = ball_stored(input->integers && ball_is_decided(x)
                                               ? round_integer(input->integers[i], dtype)
                                               : round_ball(x, dtype, format),
                                           dtype, format);
    }
    return true;
}
