#include "reference/ops/function.h"

#include "reference/ops.h"

static double value_at(const Function *function, Coefficients coefficients, double x) {
    return function->plain ? function->plain(x) : function->shaped(x, coefficients);
}

/* A runtime may round the threshold to the tensor's type. */
static bool straddles_jump(Ball x, double threshold, const Format *format) {
    double reach = x.radius + ball_of_attribute(threshold, format).radius;
    return reach > 0 && fabs(fabs(x.value) - fabs(threshold)) <= reach;
}

static Ball exact_image(const Function *function, Coefficients coefficients, Ball x) {
    double value = value_at(function, coefficients, x.value);
    if (x.radius == 0 || function->slope > 0)
        return (Ball){value, function->slope * x.radius};
    double left = value_at(function, coefficients, x.value - x.radius);
    double right = value_at(function, coefficients, x.value + x.radius);
    double turn = ball_sign_is_open(x) ? value_at(function, coefficients, 0) : value;
    int undefined = !!isnan(left) + !!isnan(right) + !!isnan(turn) + !!isnan(value);
    if (undefined > 0)
        return undefined == 4 ? (Ball){NAN, 0} : BALL_UNDECIDED;
    if (function->flags & FUNCTION_HAS_POLES && (x.radius > 1 || left > right))
        return BALL_UNDECIDED;
    return ball_between(fmin(fmin(left, right), turn), value, fmax(fmax(left, right), turn));
}

static double own_error(const Function *function, Coefficients coefficients, Ball x, double size,
                        const Format *format) {
    double unit = function->flags & FUNCTION_FLOAT32_CONSTANTS
                      ? format_within(format, DTYPE_FLOAT32)->unit
                      : format->unit;
    double stored = function->flags & FUNCTION_COMPOSITE ? 2 * format->storage_error : 0;
    double error = (unit * function->relative_error + format->storage_error + stored) * size;
    if (function->absolute_error > 0)
        error += (unit * function->absolute_error + stored) *
                 (function->shaped
                      ? fmax(fabsf(coefficients.first), 1) * fmax(fabsf(coefficients.second), 1)
                      : 1);
    if (function->input_error > 0)
        error += (unit * function->input_error + stored) * (fabs(x.value) + x.radius);
    return error;
}

Ball function_apply(const Function *function, Coefficients coefficients, Ball x,
                    const Format *format) {
    unsigned flags = function->flags;
    if (!ball_is_decided(x) || (flags & FUNCTION_NAN_IS_OPEN && isnan(x.value)) ||
        (flags & FUNCTION_JUMPS && straddles_jump(x, coefficients.first, format)))
        return BALL_UNDECIDED;
    if (function->argument_error > 0 && isfinite(x.value))
        x.radius += function->argument_error * format->unit * fabs(x.value);
    Ball image = exact_image(function, coefficients, x);
    /* Implementations overflow a little early, and a formula's inf * 0 is not the function's limit.
     */
    if ((flags & FUNCTION_OVERFLOWS && isfinite(x.value) &&
         fabs(image.value) + image.radius > format->working_limit / 4) ||
        (flags & FUNCTION_COMPOSITE && isnan(image.value) && !isnan(x.value)))
        return BALL_UNDECIDED;
    if (!ball_is_finite(image))
        return ball_is_decided(image) ? (Ball){image.value, 0} : BALL_UNDECIDED;
    if (!(flags & FUNCTION_EXACT))
        return ball_rounded(image.value,
                            image.radius + own_error(function, coefficients, x,
                                                     fabs(image.value) + image.radius, format),
                            format);
    bool zero_has_either_sign =
        ball_sign_is_open(x) || (flags & FUNCTION_NAN_IS_OPEN && x.value == 0 && signbit(x.value));
    if (image.value == 0 && image.radius == 0 && zero_has_either_sign)
        image.radius = format->flush;
    return image;
}

/* WGSL and Vulkan bound a periodic function only within one period, to which x is first reduced. */
static Function as_in_shaders(Function function, const Format *format) {
    function.absolute_error += function.shader_error / format->unit;
    if (function.slope > 0 || function.flags & FUNCTION_HAS_POLES)
        function.argument_error += function.shader_error > 0 ? 8 : 0;
    return function;
}

bool evaluate_function(Evaluation *evaluation, const Node *node) {
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    const Function *function = &reference_op(node->op)->function;
    Function loose = as_in_shaders(*function, output->format);
    if (evaluation->options.precision & ALLOWS_SHADER_FUNCTIONS)
        function = &loose;
    Coefficients coefficients = elementwise_coefficients(node);
    int64_t count = shape_count(&output->shape);
    for (int64_t i = 0; i < count; i++) {
        if (!output->integers)
            output->balls[i] =
                function_apply(function, coefficients, input->balls[i], output->format);
        else if (function->integer)
            ball_tensor_set_integer(output, i,
                                    function->integer(ball_tensor_integer(input, i), coefficients),
                                    ball_is_decided(input->balls[i]));
        else
            ball_tensor_set_undecided(output, i);
    }
    return true;
}

Ball ball_function(OpKind op, Ball x, const Format *format) {
    return function_apply(&reference_op(op)->function, (Coefficients){1, 1}, x, format);
}
