/* The formulas of the activations, and Clip. */
#include "reference/ops.h"

double real_negative(double x) {
    return -x;
}

double real_sign(double x) {
    return (x > 0) - (x < 0);
}

double real_sigmoid(double x) {
    return 1 / (1 + exp(-x));
}

double real_softplus(double x) {
    return (x > 0 ? x : 0) + log1p(exp(-fabs(x)));
}

double real_softsign(double x) {
    return x / (1 + fabs(x));
}

double real_mish(double x) {
    return x * tanh(real_softplus(x));
}

double real_hard_swish(double x) {
    return x * fmin(fmax(x / 6 + 0.5, 0), 1);
}

double real_leaky_relu(double x, Coefficients coefficients) {
    return x < 0 ? coefficients.first * x : x;
}

double real_elu(double x, Coefficients coefficients) {
    return x < 0 ? coefficients.first * expm1(x) : x;
}

double real_selu(double x, Coefficients coefficients) {
    return coefficients.second * real_elu(x, coefficients);
}

double real_celu(double x, Coefficients coefficients) {
    /* The formula divides by alpha on both sides of 0. */
    if (coefficients.first == 0)
        return NAN;
    return x < 0 ? coefficients.first * expm1(x / coefficients.first) : x;
}

double real_gelu(double x, Coefficients coefficients) {
    if (coefficients.first != 0)
        return x / 2 * (1 + tanh(sqrt(M_2_PI) * (x + 0.044715 * x * x * x)));
    return x / 2 * erfc(-x * M_SQRT1_2);
}

double real_hard_sigmoid(double x, Coefficients coefficients) {
    double line = coefficients.first * x + coefficients.second;
    return line < 0 ? 0 : line > 1 ? 1 : line;
}

double real_swish(double x, Coefficients coefficients) {
    return x * real_sigmoid(coefficients.first * x);
}

double real_shrink(double x, Coefficients coefficients) {
    return x < -coefficients.first  ? x + coefficients.second
           : x > coefficients.first ? x - coefficients.second
                                    : 0;
}

double real_thresholded_relu(double x, Coefficients coefficients) {
    return x > coefficients.first ? x : 0;
}

Wide integer_absolute(Wide x, Coefficients coefficients) {
    (void)coefficients;
    return x < 0 ? -x : x;
}

Wide integer_negative(Wide x, Coefficients coefficients) {
    (void)coefficients;
    return -x;
}

Wide integer_sign(Wide x, Coefficients coefficients) {
    (void)coefficients;
    return (x > 0) - (x < 0);
}

/* Whether fractional attributes are cast to the integer type, or the input to float, is open. */
Wide integer_shrink(Wide x, Coefficients coefficients) {
    float limit = coefficients.first;
    float bias = coefficients.second;
    if (bias != truncf(bias) || !(fabsf(bias) < 0x1p24F && limit >= 0 && limit < 0x1p24F))
        return OUTSIDE_EVERY_TYPE;
    return x < -(Wide)limit ? x + (Wide)bias : x > (Wide)limit ? x - (Wide)bias : 0;
}

static double clamp(double x, double low, double high) {
    double raised = x < low ? low : x;
    return raised > high ? high : raised;
}

/* The specification is silent on NaN, and on which of two zeros wins. */
static Ball clamp_ball(Ball x, Ball low, Ball high, const Format *format) {
    if (ball_is_far_below(x) && ball_is_decided(low) && ball_is_decided(high) &&
        !isnan(low.value) && !isnan(high.value)) {
        if (x.value >= low.value - low.radius)
            return ball_far_below(fmax(x.value, low.value + low.radius));
        x.radius = 0;
    }
    if (!(x.radius + low.radius + high.radius < INFINITY) || isnan(x.value) || isnan(low.value) ||
        isnan(high.value))
        return ball_likely(clamp(0, low.value, high.value));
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
        Wide value = ball_tensor_integer(input, i);
        if (low && value < ball_tensor_integer(low, 0))
            value = ball_tensor_integer(low, 0);
        if (high && value > ball_tensor_integer(high, 0))
            value = ball_tensor_integer(high, 0);
        ball_tensor_set_integer(output, i, value, ball_is_decided(clamped));
    }
}

bool evaluate_relu(Evaluation *evaluation, const Node *node) {
    BallTensor zero = ball_tensor_scalar(&(Ball){0, 0});
    clamp_tensor(evaluation_input(evaluation, node, 0), &zero, NULL,
                 evaluation_new_output(evaluation, node, 0));
    return true;
}

bool evaluate_clip(Evaluation *evaluation, const Node *node) {
    const BallTensor *low = evaluation_input(evaluation, node, 1);
    const BallTensor *high = evaluation_input(evaluation, node, 2);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    Coefficients attributes = elementwise_coefficients(node);
    Ball bounds[] = {ball_of_attribute(attributes.first, output->format),
                     ball_of_attribute(attributes.second, output->format)};
    BallTensor given[] = {ball_tensor_scalar(&bounds[0]), ball_tensor_scalar(&bounds[1])};
    /* Before opset 11, a missing bound is float32's largest value, which only float64 can pass. */
    bool has_defaults = evaluation->inference.model->opset < 11 && output->dtype == DTYPE_FLOAT64;
    if (has_defaults || node_attribute(node, "min"))
        low = &given[0];
    if (has_defaults || node_attribute(node, "max"))
        high = &given[1];
    clamp_tensor(evaluation_input(evaluation, node, 0), low, high, output);
    /* The text makes a missing bound the largest finite value; ONNX's function body, no bound. */
    int64_t count = shape_count(&output->shape);
    for (int64_t i = 0; i < count; i++)
        if ((!low && output->balls[i].value == -INFINITY) ||
            (!high && output->balls[i].value == INFINITY))
            output->balls[i] =
                (Ball){copysign(output->format->largest, output->balls[i].value), INFINITY};
    return true;
}

void define_gated(Unfused *unfused) {
    OpKind gate = unfused->fused->op == OP_GEGLU ? OP_GELU : OP_SWISH;
    ValueId opened = APPLY_INHERITING(unfused, gate, unfused_input(unfused, 0));
    unfused_output(unfused, 0, APPLY(unfused, OP_MUL, opened, unfused_input(unfused, 1)));
}
