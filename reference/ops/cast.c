/* Cast and CastLike. */

#include "reference/ops/cast.h"
#include "graph/ops/modes.h"
#include "graph/types/small_float.h"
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

static double round_to_power(double x, RoundMode mode, bool saturates) {
    const double least = 0x1p-127;
    const double largest = 0x1p127;
    if (x < least || x > largest)
        return !saturates ? NAN : x < least ? least : largest;
    double below = ldexp(1, ilogb(x));
    return (mode == ROUND_UP ? x > below : mode == ROUND_NEAREST && x >= 1.5 * below) ? 2 * below
                                                                                      : below;
}

static Ball to_exponent(Ball x, RoundMode mode, bool saturates) {
    /* Beside the ends of the range, the table does not say whether rounding comes first. */
    bool is_beside_end =
        (x.value > 0x1p127 && x.value < 0x1p128) || (x.value >= 0x1p-128 && x.value < 0x1p-127);
    if (signbit(x.value) || x.radius > x.value || (is_beside_end && !saturates))
        return BALL_UNDECIDED;
    return ball_between(round_to_power(x.value - x.radius, mode, saturates),
                        round_to_power(x.value, mode, saturates),
                        round_to_power(x.value + x.radius, mode, saturates));
}

static double round_small(DType dtype, double x, bool saturates) {
    return small_float_value(dtype, small_float_bits(dtype, x, saturates));
}

Ball round_to_small_float(const Evaluation *evaluation, const Node *node, Ball x, DType dtype) {
    const DTypeSet one_zero = DTYPE_BIT(DTYPE_FLOAT8_E4M3FNUZ) | DTYPE_BIT(DTYPE_FLOAT8_E5M2FNUZ);
    bool saturates = node_int(node, "saturate", 1) != 0;
    if (!ball_is_decided(x) || isnan(x.value))
        return ball_is_decided(x) && small_float_has_nan(dtype) ? x : BALL_UNDECIDED;
    if (dtype == DTYPE_FLOAT8_E8M0)
        return to_exponent(x, (RoundMode)node_choice(node, "round_mode"), saturates);
    /* Opset 24 changed this entry of the table, and runtimes have one kernel for both. */
    if (isinf(x.value) && saturates && dtype_in(dtype, one_zero) &&
        evaluation->inference.model->opset < 24)
        return BALL_UNDECIDED;
    double low = round_small(dtype, x.value - x.radius, saturates);
    double high = round_small(dtype, x.value + x.radius, saturates);
    if (x.radius > 0 && ball_sign_is_open(x) && (isnan(low) || (low == 0 && high == 0)))
        return low == 0 ? BALL_EITHER_ZERO : BALL_UNDECIDED;
    return ball_between(low, round_small(dtype, x.value, saturates), high);
}

bool evaluate_cast(Evaluation *evaluation, const Node *node) {
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    DType dtype = model_value(evaluation->inference.model, node_output(node, 0))->dtype;
    const Format *format = format_of(dtype, evaluation->options.precision);
    bool keeps_every_value =
        dtype == input->dtype ||
        (dtype_in(input->dtype, DTYPES_FLOAT) && dtype_is_float(dtype) &&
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
        else if (dtype_in(dtype, DTYPES_SMALL_FLOAT))
            output->balls[i] = round_to_small_float(
                evaluation, node, ball_union(x, to_float(input, i, DTYPE_FLOAT32, format)), dtype);
        else if (evaluation->options.slip == SLIP_LAX_CASTS && ball_is_finite(x) &&
                 dtype_in(dtype, DTYPES_HALF))
            output->balls[i] = ball_rounded(x.value, x.radius, format);
        else
            output->balls[i] = ball_stored(to_float(input, i, dtype, format), dtype, format);
    }
    return true;
}

/* Only an exact number has known bits. */
bool evaluate_bit_cast(Evaluation *evaluation, const Node *node) {
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    if (model_value(evaluation->inference.model, node_output(node, 0))->dtype == input->dtype)
        return evaluate_cast(evaluation, node);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    Tensor bits = ball_tensor_values(evaluation->inference.arena, input);
    bits.dtype = output->dtype;
    *output = ball_tensor_exact(evaluation->inference.arena, &bits, evaluation->options.precision);
    for (int64_t i = tensor_count(&bits); i-- > 0;)
        if (input->balls[i].radius > 0 || isnan(input->balls[i].value) ||
            (bits.dtype == DTYPE_BOOL && ((uint8_t *)bits.data)[i] > 1))
            ball_tensor_set_undecided(output, i);
    return true;
}
