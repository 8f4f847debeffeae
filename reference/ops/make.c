/* Operators that make a tensor from a few numbers. */
#include "graph/ops/make.h"

#include "reference/ops.h"

/* Whether sums of such numbers below `size` are exact in a format. */
static bool lies_on_grid(double value, double size, const Format *format) {
    const double steps = 16;
    return value * steps == trunc(value * steps) &&
           size * steps * (format->unit + format->storage_error) < 1;
}

/* A runtime may multiply, or add delta again and again. */
bool evaluate_range(Evaluation *evaluation, const Node *node) {
    const Tensor *start = inference_input(&evaluation->inference, node, 0);
    const Tensor *delta = inference_input(&evaluation->inference, node, 2);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    const Format *format = output->format;
    if (dtype_in(output->dtype, DTYPES_HALF) &&
        node_int(node, "stash_type", DTYPE_FLOAT32) == output->dtype)
        format = format_within(format, output->dtype);
    double first = tensor_real(start, 0);
    double step = tensor_real(delta, 0);
    int64_t count = shape_count(&output->shape);
    for (int64_t i = 0; i < count; i++) {
        double value = first + (double)i * step;
        double size = fabs(first) + (double)i * fabs(step);
        if (output->integers)
            ball_tensor_set_integer(output, i, tensor_wide(start, 0) + i * tensor_wide(delta, 0),
                                    true);
        else if (lies_on_grid(first, size, format) && lies_on_grid(step, size, format) &&
                 (value != 0 || !signbit(first) || i > 0))
            output->balls[i] = (Ball){value, 0};
        else
            output->balls[i] =
                ball_rounded(value, roundings_error(format, (double)i + 1) * size, format);
    }
    return true;
}

bool evaluate_constant_of_shape(Evaluation *evaluation, const Node *node) {
    Tensor value = constant_of_shape_value(node);
    BallTensor exact =
        ball_tensor_exact(evaluation->inference.arena, &value, evaluation->options.precision);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    output->origin.steps[FROM_CONSTANTS] = 1;
    int64_t count = shape_count(&output->shape);
    for (int64_t i = 0; i < count; i++)
        ball_tensor_move(output, i, &exact, 0);
    return true;
}

bool evaluate_eye_like(Evaluation *evaluation, const Node *node) {
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    int64_t diagonal = node_int(node, "k", 0);
    int64_t columns = output->shape.dims[1];
    int64_t count = shape_count(&output->shape);
    for (int64_t i = 0; i < count; i++)
        ball_tensor_set_exact(output, i, i % columns - i / columns == diagonal);
    return true;
}
