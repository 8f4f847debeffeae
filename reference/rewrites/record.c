#include "reference/rewrites/record.h"

#include "reference/arithmetic.h"

/* Whether a tensor holds nothing but one value, of that magnitude. */
static bool is_uniform(const BallTensor *tensor, double magnitude) {
    int64_t count = shape_count(&tensor->shape);
    for (int64_t i = 0; i < count; i++)
        if (fabs(tensor->balls[i].value) != magnitude ||
            copysign(1, tensor->balls[i].value) != copysign(1, tensor->balls[0].value))
            return false;
    return count > 0;
}

static bool is_rounding_constant(const BallTensor *tensor) {
    int64_t count = origin_has(&tensor->origin, FROM_CONSTANTS) ? shape_count(&tensor->shape) : 0;
    for (int64_t i = 0; i < count; i++)
        if (tensor->balls[i].value != 0 && !is_power_of_two(tensor->balls[i].value))
            return true;
    return false;
}

/* A constant factor may be folded into an earlier scale, which so stays in reach. */
static void record_scale(const BallTensor *scaled, const BallTensor *scale, double infinite,
                         TensorOrigin *origin) {
    bool is_folded = origin_has(&scale->origin, FROM_CONSTANTS);
    if (is_rounding_constant(scale) ||
        (is_folded && origin_has(&scaled->origin, FROM_CONSTANT_SCALE)))
        origin->steps[FROM_CONSTANT_SCALE] = 1;
    if (is_uniform(scale, infinite) ||
        (is_folded && origin_has(&scaled->origin, FROM_INFINITE_SCALE)))
        origin->steps[FROM_INFINITE_SCALE] = 1;
}

void record_arithmetic(const Operation *operation, BallTensor *output, Arena *arena) {
    const BallTensor *left = operation->left.tensor;
    const BallTensor *right = operation->right.tensor;
    TensorOrigin *origin = &output->origin;
    int64_t count = shape_count(&output->shape);
    double summed = left->origin.steps[FROM_SUM] + right->origin.steps[FROM_SUM];
    if (operation->kind == OPERATION_ADD || summed > 0)
        origin_add(origin, FROM_SUM, summed + 1, count, arena);
    if (operation->kind == OPERATION_ADD)
        return;
    double multiplied = left->origin.steps[FROM_PRODUCT] + right->origin.steps[FROM_PRODUCT];
    origin_add(origin, FROM_PRODUCT, multiplied + 1, count, arena);
    record_scale(left, right, operation->kind == OPERATION_DIVIDE ? 0 : INFINITY, origin);
    if (operation->kind == OPERATION_MULTIPLY)
        record_scale(right, left, INFINITY, origin);
    else if (is_uniform(left, INFINITY))
        origin->steps[FROM_INFINITE_SCALE] = 1;
}

void record_element(const Operation *operation, BallTensor *output, int64_t element) {
    double *const *sizes = output->origin.sizes;
    /* The bound of a masked score has allowed for its terms. */
    if (sizes[FROM_SUM])
        sizes[FROM_SUM][element] =
            ball_is_far_below(output->balls[element]) ? 0 : operation_terms(operation);
    if (sizes[FROM_PRODUCT])
        sizes[FROM_PRODUCT][element] = product_size(&operation->product, output->balls[element]);
}

void record_clamp(const BallTensor *input, BallTensor *output, Arena *arena) {
    const TensorOrigin *from = &input->origin;
    if (!(origin_has(from, FROM_SUM) || origin_has(from, FROM_CLAMPED_SUM)) ||
        !shape_equal(&input->shape, &output->shape))
        return;
    int64_t count = shape_count(&output->shape);
    origin_add(&output->origin, FROM_CLAMPED_SUM, 1, count, arena);
    double *sizes = output->origin.sizes[FROM_CLAMPED_SUM];
    for (int64_t i = 0; i < count; i++)
        sizes[i] = greater(origin_size(from, FROM_SUM, i),
                           greater(origin_size(from, FROM_CLAMPED_SUM, i), sizes[i]));
}

void record_padding(BallTensor *output) {
    double *sizes = output->origin.sizes[FROM_PRODUCT];
    int64_t count = sizes ? shape_count(&output->shape) : 0;
    double largest = 0;
    bool has_infinity = false;
    for (int64_t i = 0; i < count; i++) {
        bool is_infinite = isinf(output->balls[i].value);
        has_infinity |= is_infinite;
        largest = is_infinite ? largest : greater(sizes[i], largest);
    }
    /* An infinite product keeps no trace of its largest factor. */
    if (has_infinity && largest == 0)
        largest = INFINITY;
    for (int64_t i = 0; i < count; i++)
        if (sizes[i] == 0 && output->balls[i].value == 0)
            sizes[i] = largest;
}
