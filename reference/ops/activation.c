/* Monotone functions of one element, and Clip. */
#include "reference/ops.h"

/* An increasing function, and the error of its implementations in roundings. */
typedef struct {
    double (*function)(double);
    double relative_error;
    double absolute_error;
} Monotone;

static Ball apply_monotone(Monotone monotone, Ball x, const Format *format) {
    if (!ball_is_decided(x))
        return BALL_UNDECIDED;
    Ball image = {monotone.function(x.value), 0};
    if (x.radius > 0)
        image = ball_between(monotone.function(x.value - x.radius), image.value,
                             monotone.function(x.value + x.radius));
    if (!ball_is_finite(image))
        return image;
    double size = fabs(image.value) + image.radius;
    double own = (format->unit * monotone.relative_error + format->storage_error) * size +
                 (format->unit * monotone.absolute_error);
    return ball_rounded(image.value, image.radius + own, format);
}

static bool evaluate_monotone(Evaluation *evaluation, const Node *node, Monotone monotone) {
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    int64_t count = shape_count(&output->shape);
    for (int64_t i = 0; i < count; i++)
        output->balls[i] = apply_monotone(monotone, input->balls[i], output->format);
    return true;
}

static double sigmoid(double x) {
    return 1 / (1 + exp(-x));
}

bool evaluate_sqrt(Evaluation *evaluation, const Node *node) {
    return evaluate_monotone(evaluation, node, (Monotone){sqrt, 4, 0});
}

bool evaluate_sigmoid(Evaluation *evaluation, const Node *node) {
    return evaluate_monotone(evaluation, node, (Monotone){sigmoid, 8, 8});
}

bool evaluate_tanh(Evaluation *evaluation, const Node *node) {
    return evaluate_monotone(evaluation, node, (Monotone){tanh, 16, 8});
}

static double clamp(double x, double low, double high) {
    double raised = x < low ? low : x;
    return raised > high ? high : raised;
}

/* The specification is silent on NaN, and on which of two zeros wins. */
static Ball clamp_ball(Ball x, Ball low, Ball high, const Format *format) {
    if (!(x.radius + low.radius + high.radius < INFINITY) || isnan(x.value) || isnan(low.value) ||
        isnan(high.value))
        return BALL_UNDECIDED;
    Ball result =
        ball_between(clamp(x.value - x.radius, low.value - low.radius, high.value - high.radius),
                     clamp(x.value, low.value, high.value),
                     clamp(x.value + x.radius, low.value + low.radius, high.value + high.radius));
    bool zeros_meet = (x.value == 0) + (low.value == 0) + (high.value == 0) > 1;
    if (result.value == 0 && (zeros_meet || ball_sign_is_open(x)))
        result.radius += format->flush;
    return result;
}

/* Either bound is a scalar, or NULL. */
static void clamp_tensor(const BallTensor *input, const BallTensor *low, const BallTensor *high,
                         BallTensor *output) {
    Ball floor_ball = low ? low->balls[0] : (Ball){-INFINITY, 0};
    Ball ceiling_ball = high ? high->balls[0] : (Ball){INFINITY, 0};
    int64_t count = shape_count(&output->shape);
    for (int64_t i = 0; i < count; i++) {
        Ball clamped = clamp_ball(input->balls[i], floor_ball, ceiling_ball, output->format);
        if (!output->integers) {
            output->balls[i] = clamped;
            continue;
        }
        int64_t value = input->integers[i];
        if (low && value < low->integers[0])
            value = low->integers[0];
        if (high && value > high->integers[0])
            value = high->integers[0];
        ball_tensor_set_integer(output, i, value, ball_is_decided(clamped));
    }
}

bool evaluate_relu(Evaluation *evaluation, const Node *node) {
    BallTensor zero = {.balls = &(Ball){0, 0}, .integers = &(int64_t){0}};
    clamp_tensor(evaluation_input(evaluation, node, 0), &zero, NULL,
                 evaluation_new_output(evaluation, node, 0));
    return true;
}

bool evaluate_clip(Evaluation *evaluation, const Node *node) {
    const BallTensor *low = evaluation_input(evaluation, node, 1);
    const BallTensor *high = evaluation_input(evaluation, node, 2);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    clamp_tensor(evaluation_input(evaluation, node, 0), low, high, output);
    /* The text makes a missing bound the largest finite value; ONNX's function body, no bound. */
    int64_t count = shape_count(&output->shape);
    for (int64_t i = 0; i < count; i++)
        if ((!low && output->balls[i].value == -INFINITY) ||
            (!high && output->balls[i].value == INFINITY))
            output->balls[i] = BALL_UNDECIDED;
    return true;
}
