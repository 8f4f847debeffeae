/* Ranges that hold whatever the input was, so long as it was a number. */
#include "props/checks.h"

/* Returns the element furthest outside [low, high], or -1. */
static int64_t furthest_outside(const Sighting *sighting, double low, double high) {
    int64_t furthest = -1;
    double greatest_excess = 0;
    int64_t count = tensor_count(&sighting->actual);
    for (int64_t i = 0; i < count; i++) {
        double value = tensor_real(&sighting->actual, i);
        double excess = value > high ? value - high : low - value;
        if (excess > greatest_excess) {
            greatest_excess = excess;
            furthest = i;
        }
    }
    return furthest;
}

bool clip_bounds_hold(const Trial *trial, const Sighting *sighting, Breach *breach) {
    (void)trial;
    if (!is_result_of(sighting, OP_CLIP))
        return true;
    const BallTensor *min = evaluation_input(sighting->evaluation, sighting->producer, 1);
    const BallTensor *max = evaluation_input(sighting->evaluation, sighting->producer, 2);
    Ball low = min ? min->balls[0] : (Ball){-INFINITY, 0};
    Ball high = max ? max->balls[0] : (Ball){INFINITY, 0};
    if (isnan(low.value) || isnan(high.value))
        return true;
    /* Where min is above max, every result is max. */
    int64_t element = furthest_outside(
        sighting, fmin(low.value - low.radius, high.value - high.radius), high.value + high.radius);
    if (element < 0)
        return true;
    bool above = tensor_real(&sighting->actual, element) > high.value;
    return BREACH(breach, "%s, %s of %.8g; expected %s", actual_text(sighting, element).text,
                  above ? "above Clip's max" : "below Clip's min", above ? high.value : low.value,
                  expected_text(sighting, element).text);
}

typedef struct {
    double low;
    double high;
    double slack; /* approximations overshoot their limits by this many roundings */
} Range;

static const Range ranges[OP_COUNT] = {
    [OP_RELU] = {0, INFINITY, 0}, [OP_SQRT] = {0, INFINITY, 0}, [OP_SIGMOID] = {0, 1, 16},
    [OP_TANH] = {-1, 1, 24},      [OP_SOFTMAX] = {0, 1, 20},
};

bool activation_range_holds(const Trial *trial, const Sighting *sighting, Breach *breach) {
    (void)trial;
    Range range = ranges[sighting->producer ? sighting->producer->op : OP_UNKNOWN];
    if (range.low == range.high)
        return true;
    const Format *format = sighting->expected->format;
    double slack =
        range.slack == 0 ? format->flush : range.slack * format->unit + 2 * format->storage_error;
    int64_t element = furthest_outside(sighting, range.low - slack, range.high + slack);
    return element < 0 ||
           BREACH(breach, "%s, outside %s's range of %g to %g; expected %s",
                  actual_text(sighting, element).text, node_op_name(sighting->producer), range.low,
                  range.high, expected_text(sighting, element).text);
}
