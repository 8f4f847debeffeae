/* Ranges that hold whatever the input was, so long as it was a number. */
#include "graph/ops/elementwise.h"
#include "props/checks.h"

/* Returns the element furthest outside [low, high], or -1. One that its own radius allows is not
 * outside, and an undecided one is only if `everywhere`. */
static int64_t furthest_outside(const SeenValue *seen, double low, double high, bool everywhere) {
    int64_t furthest = -1;
    double greatest_excess = 0;
    int64_t count = tensor_count(&seen->actual);
    for (int64_t i = 0; i < count; i++) {
        double value = tensor_real(&seen->actual, i);
        double excess = value > high ? value - high : low - value;
        if (excess > greatest_excess && (ball_is_decided(seen->expected->balls[i])
                                             ? !ball_tensor_holds(seen->expected, &seen->actual, i)
                                             : everywhere)) {
            greatest_excess = excess;
            furthest = i;
        }
    }
    return furthest;
}

/* An input, or before opset 11 an attribute. */
static Ball clip_bound(const SeenValue *seen, size_t position, double missing) {
    const BallTensor *input = evaluation_input(seen->evaluation, seen->producer, position);
    const Attribute *attribute =
        node_attribute(seen->producer, op_operand(OP_CLIP, position)->name);
    if (attribute)
        return ball_of_attribute(attribute->real, seen->expected->format);
    return input ? input->balls[0] : (Ball){missing, 0};
}

bool clip_bounds_hold(const Trial *trial, const SeenValue *seen, Breach *breach) {
    (void)trial;
    if (!is_result_of(seen, OP_CLIP))
        return true;
    Ball low = clip_bound(seen, 1, -INFINITY);
    Ball high = clip_bound(seen, 2, INFINITY);
    if (isnan(low.value) || isnan(high.value))
        return true;
    /* Where min is above max, every result is max. */
    int64_t element = furthest_outside(seen, fmin(low.value - low.radius, high.value - high.radius),
                                       high.value + high.radius, true);
    if (element < 0)
        return true;
    bool above = tensor_real(&seen->actual, element) > high.value;
    return BREACH(breach, "%s, %s of %.8g; expected %s", actual_text(seen, element).text,
                  above ? "above Clip's max" : "below Clip's min", above ? high.value : low.value,
                  expected_text(seen, element).text);
}

typedef struct {
    double low;
    double high;
    double slack;      /* approximations overshoot their limits by this many roundings */
    bool only_decided; /* its formula need not keep to the range once a part of it overflows */
} Range;

static const Range ranges[OP_COUNT] = {
    [OP_RELU] = {0, INFINITY, 0},
    [OP_SQRT] = {0, INFINITY, 0},
    [OP_SIGMOID] = {0, 1, 16},
    [OP_TANH] = {-1, 1, 24},
    [OP_SOFTMAX] = {0, 1, 20},
    [OP_HARDMAX] = {0, 1, 0},
    [OP_ABS] = {0, INFINITY, 0},
    [OP_SIGN] = {-1, 1, 0},
    [OP_EXP] = {0, INFINITY, 0},
    [OP_ERF] = {-1, 1, 24},
    [OP_SIN] = {-1, 1, 16, true},
    [OP_COS] = {-1, 1, 16, true},
    [OP_ASIN] = {-M_PI_2, M_PI_2, 32},
    [OP_ACOS] = {0, M_PI, 64},
    [OP_ATAN] = {-M_PI_2, M_PI_2, 32},
    [OP_COSH] = {1, INFINITY, 16, true},
    [OP_ACOSH] = {0, INFINITY, 4, true},
    [OP_HARD_SIGMOID] = {0, 1, 8},
    [OP_SOFTSIGN] = {-1, 1, 8},
    [OP_SOFTPLUS] = {0, INFINITY, 128},
    [OP_HARD_SWISH] = {-0.375, INFINITY, 16, true},
    [OP_GELU] = {-0.1701, INFINITY, 16, true},
    [OP_MISH] = {-0.3089, INFINITY, 16, true},
    [OP_LOG_SOFTMAX] = {-INFINITY, 0, 20, true},
    [OP_LP_NORM] = {-1, 1, 20, true},
    [OP_REDUCE_L1] = {0, INFINITY, 0},
    [OP_REDUCE_L2] = {0, INFINITY, 0},
    [OP_REDUCE_SUM_SQUARE] = {0, INFINITY, 0},
    [OP_LP_POOL] = {0, INFINITY, 0},
    [OP_GLOBAL_LP_POOL] = {0, INFINITY, 0},
};

/* The exponential units level off at minus the product of their coefficients. */
static Range range_of(const Node *node) {
    if (node->op != OP_ELU && node->op != OP_CELU && node->op != OP_SELU)
        return ranges[node->op];
    Coefficients coefficients = elementwise_coefficients(node);
    double gain = node->op == OP_SELU ? coefficients.second : 1;
    return coefficients.first > 0 && gain > 0
               ? (Range){-coefficients.first * gain, INFINITY, 16, true}
               : (Range){0};
}

bool activation_range_holds(const Trial *trial, const SeenValue *seen, Breach *breach) {
    (void)trial;
    if (!seen->producer)
        return true;
    Range range = range_of(seen->producer);
    /* An integer that overflows may wrap. */
    if (range.low == range.high || (seen->expected->integers && seen->producer->op != OP_RELU))
        return true;
    const Format *format = seen->expected->format;
    double slack =
        range.slack == 0 ? format->flush : range.slack * format->unit + 2 * format->storage_error;
    int64_t element =
        furthest_outside(seen, range.low - slack, range.high + slack, !range.only_decided);
    return element < 0 || BREACH(breach, "%s, outside %s's range of %g to %g; expected %s",
                                 actual_text(seen, element).text, node_op_name(seen->producer),
                                 range.low, range.high, expected_text(seen, element).text);
}

bool whole_numbers_hold(const Trial *trial, const SeenValue *seen, Breach *breach) {
    (void)trial;
    static const bool steps[OP_COUNT] = {[OP_FLOOR] = true,
                                         [OP_CEIL] = true,
                                         [OP_ROUND] = true,
                                         [OP_SIGN] = true,
                                         [OP_HARDMAX] = true};
    if (!seen->producer || !steps[seen->producer->op])
        return true;
    for (int64_t i = 0, count = tensor_count(&seen->actual); i < count; i++) {
        double value = tensor_real(&seen->actual, i);
        if (fabs(value - rint(value)) > seen->expected->format->flush)
            return BREACH(breach, "%s, and %s gives only whole numbers; expected %s",
                          actual_text(seen, i).text, node_op_name(seen->producer),
                          expected_text(seen, i).text);
    }
    return true;
}
