#include "props/explain/distortions.h"

#include <math.h>

#include "graph/ops.h"
#include "props/explain/explain.h"
#include "props/judge/truncation.h"

static const Phrase nothing = {""};

Phrase describe_reshaping(const WrongOutput *output) {
    const Shape *right = &output->expected->shape;
    Tensor reshaped = *output->actual;
    if (right->parts || reshaped.shape.parts || shape_count(right) == 0 ||
        shape_count(right) != tensor_count(&reshaped))
        return nothing;
    reshaped.shape = *right;
    if (!tensor_agrees(output->expected, &reshaped))
        return nothing;
    int gained = output->actual->shape.rank - right->rank;
    return phrase("the right values %s", gained < 0   ? "with an axis lost"
                                         : gained > 0 ? "with an axis too many"
                                                      : "in another shape");
}

static Phrase describe_staleness(const WrongOutput *output) {
    for (size_t run = output->run; run-- > 0;)
        if (tensor_identical(&output->probe->outputs[run].items[output->position], output->actual))
            return phrase("the output of the earlier run %zu", run);
    return nothing;
}

static Phrase describe_truncation(const WrongOutput *output) {
    return tensor_is_truncated(output->expected, output->actual)
               ? phrase("the right result rounded toward zero, not to nearest")
               : nothing;
}

static Phrase describe_saturation(const WrongOutput *output) {
    const Tensor *actual = output->actual;
    if (!ball_tensor_matches(output->expected, output->actual) ||
        !dtype_in(actual->dtype, DTYPES_FLOAT))
        return nothing;
    for (int64_t i = 0; i < tensor_count(actual); i++) {
        double right = output->expected->balls[i].value;
        double value = tensor_real(actual, i);
        double larger = value * (1 + 4 * dtype_info(actual->dtype)->unit_roundoff);
        if (!ball_tensor_holds(output->expected, actual, i) &&
            !(isinf(right) && isfinite(value) && dtype_round(actual->dtype, larger) == right))
            return nothing;
    }
    return phrase("the right result with the largest finite value for an infinity");
}

/* Whether each wrong element is a value of a float type, as near as a few roundings leave it. */
static bool came_through(const WrongOutput *output, DType narrow) {
    const double roundings = 8;
    const Tensor *actual = output->actual;
    double largest_input = 0;
    LIST_EACH (input, *case_run(output->probe->subject, output->run))
        for (int64_t i = 0; input->dtype == actual->dtype && i < tensor_count(input); i++)
            largest_input = fmax(largest_input, fabs(tensor_real(input, i)));
    for (int64_t i = 0; i < tensor_count(actual); i++) {
        if (ball_tensor_holds(output->expected, actual, i))
            continue;
        double right = output->expected->balls[i].value;
        double value = tensor_real(actual, i);
        if (dtype_round(narrow, value) != value ||
            (output->expected->integers && (Wide)value != tensor_wide(actual, i)) ||
            !(fabs(value - right) <=
              roundings * dtype_info(narrow)->unit_roundoff * fmax(fabs(right), largest_input)))
            return false;
    }
    return true;
}

/* Many an integer that came through one float type is a value of the other, so neither is named. */
static Phrase describe_floats(const WrongOutput *output) {
    return ball_tensor_matches(output->expected, output->actual) &&
                   dtype_in(output->actual->dtype, DTYPES_INTEGER) &&
                   (came_through(output, DTYPE_FLOAT64) || came_through(output, DTYPE_FLOAT32))
               ? phrase("the right result computed in floating point")
               : nothing;
}

static Phrase describe_float32(const WrongOutput *output) {
    return ball_tensor_matches(output->expected, output->actual) &&
                   output->actual->dtype == DTYPE_FLOAT64 && came_through(output, DTYPE_FLOAT32)
               ? phrase("the right result computed in float32")
               : nothing;
}

/* As levels are that pass through an unsigned type. */
static Phrase describe_rectifying(const WrongOutput *output) {
    const Tensor *actual = output->actual;
    if (!ball_tensor_matches(output->expected, output->actual) ||
        !graph_has(&output->probe->subject->model.graph, TRAIT_QUANTIZED))
        return nothing;
    for (int64_t i = 0; i < tensor_count(actual); i++)
        if (output->expected->balls[i].value < 0 ? tensor_real(actual, i) != 0
                                                 : !ball_tensor_holds(output->expected, actual, i))
            return nothing;
    return phrase("the right result with each negative value made 0");
}

static Phrase describe_wrapping(const WrongOutput *output) {
    const Tensor *actual = output->actual;
    if (!ball_tensor_matches(output->expected, output->actual) || !output->expected->integers ||
        dtype_info(actual->dtype)->size < 8)
        return nothing;
    for (int64_t i = 0; i < tensor_count(actual); i++)
        if (!ball_tensor_holds(output->expected, actual, i) &&
            tensor_integer(actual, i) != (int32_t)output->expected->integers[i])
            return nothing;
    return phrase("the right result cut to 32 bits");
}

/* Three digits of the factor's distance from 1 must be the same on each probe. */
static Phrase describe_factor(const WrongOutput *output) {
    const double least_change = 1e-4;
    const Tensor *actual = output->actual;
    if (!ball_tensor_matches(output->expected, output->actual) || !dtype_is_float(actual->dtype))
        return nothing;
    double products = 0;
    double squares = 0;
    int64_t values = 0;
    for (int64_t i = 0; i < tensor_count(actual); i++) {
        double value = output->expected->balls[i].value;
        products += value * tensor_real(actual, i);
        squares += value * value;
        values += value != 0 && (i == 0 || value != output->expected->balls[i - 1].value);
    }
    double factor = products / squares;
    const double rounding = 4 * dtype_info(actual->dtype)->unit_roundoff;
    for (int64_t i = 0; i < tensor_count(actual); i++) {
        Ball ball = output->expected->balls[i];
        if (!(fabs(tensor_real(actual, i) / factor - ball.value) <=
              2 * ball.radius + rounding * fabs(ball.value)))
            return nothing;
    }
    double change = fabs(factor - 1);
    return values > 1 && change > fmax(least_change, rounding)
               ? phrase("the right result times %.*g", (int)fmax(3, 2 - floor(log10(change))),
                        factor)
               : nothing;
}

const Distortion distortions[] = {
    {"", describe_staleness, true},    {TRUNCATION, describe_truncation, true},
    {"", describe_rectifying, true},   {"saturated", describe_saturation},
    {THROUGH_FLOATS, describe_floats}, {THROUGH_FLOATS, describe_float32},
    {"wrapped", describe_wrapping},    {"scaled", describe_factor, true}};

const size_t distortion_count = COUNT_OF(distortions);
