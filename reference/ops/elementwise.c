/* Arithmetic on two or more tensors. */
#include "reference/ops.h"
#include "reference/rewrites/record.h"

bool add_integers(Wide left, Wide right, Wide *result) {
    *result = left + right;
    return true;
}

bool subtract_integers(Wide left, Wide right, Wide *result) {
    *result = left - right;
    return true;
}

bool multiply_integers(Wide left, Wide right, Wide *result) {
    if (__builtin_mul_overflow(left, right, result))
        *result = OUTSIDE_EVERY_TYPE;
    return true;
}

bool divide_integers(Wide left, Wide right, Wide *result) {
    *result = right != 0 ? left / right : 0;
    return right != 0;
}

static bool division_is_open(const Evaluation *evaluation) {
    return FAIL(
        evaluation->inference.status, STATUS_UNDECIDED,
        "an integer division may be by zero or overflow, which a runtime may refuse or die of");
}

static bool calculate_integers(const Evaluation *evaluation, const Arithmetic *arithmetic,
                               const BallTensor *left, const BallTensor *right,
                               BallTensor *output) {
    Walk walk = walk_broadcast(&output->shape, &left->shape, &right->shape);
    int64_t count = shape_count(&output->shape);
    for (int64_t i = 0; i < count; i++, walk_next(&walk)) {
        bool right_is_decided = ball_is_decided(right->balls[walk.offset[1]]);
        Wide result;
        /* An undecided divisor could be 0. */
        if (!arithmetic->integer(ball_tensor_integer(left, walk.offset[0]),
                                 ball_tensor_integer(right, walk.offset[1]), &result) ||
            (arithmetic->kind == OPERATION_DIVIDE &&
             (!right_is_decided || result > dtype_info(output->dtype)->highest)))
            return division_is_open(evaluation);
        ball_tensor_set_integer(output, i, result,
                                right_is_decided && ball_is_decided(left->balls[walk.offset[0]]));
    }
    return true;
}

static Product product_of_pair(const Operation *operation) {
    Product product = PRODUCT_OF_NOTHING;
    product_multiply(&product, operation->left.tensor, operation->left.element);
    if (operation->kind == OPERATION_DIVIDE)
        product_divide(&product, operation->right.tensor, operation->right.element,
                       operation->format);
    else
        product_multiply(&product, operation->right.tensor, operation->right.element);
    return product;
}

/* (1 - mask) * lowest is exact whichever way the product is spread over the two terms. */
static bool spreads_exactly(const BallTensor *bits, const BallTensor *scale) {
    if (bits->origin.steps[FROM_SUM] != 1 || shape_count(&scale->shape) != 1 ||
        origin_has(&scale->origin, FROM_SUM) ||
        !(fabs(scale->balls[0].value) >= -FAR_BELOW && ball_is_finite(scale->balls[0])))
        return false;
    for (int64_t i = shape_count(&bits->shape); i-- > 0;) {
        double size = fabs(bits->balls[i].value);
        double terms = origin_size(&bits->origin, FROM_SUM, i);
        if (!ball_is_exact(bits->balls[i]) || !(size == 0 ? terms <= 2 : size == 1 && terms == 1))
            return false;
    }
    return true;
}

static bool calculate(Evaluation *evaluation, const Arithmetic *arithmetic, const BallTensor *left,
                      const BallTensor *right, BallTensor *output) {
    if (output->integers)
        return calculate_integers(evaluation, arithmetic, left, right, output);
    BallTensor bits;
    if (arithmetic->kind == OPERATION_MULTIPLY &&
        (spreads_exactly(left, right) || spreads_exactly(right, left))) {
        const BallTensor **summed = origin_has(&left->origin, FROM_SUM) ? &left : &right;
        bits = **summed;
        bits.origin = (TensorOrigin){0};
        *summed = &bits;
    }
    Operation operation = evaluation_operation(evaluation, arithmetic->kind, left, right, output);
    record_arithmetic(&operation, output, evaluation->inference.arena);
    Walk walk = walk_broadcast(&output->shape, &left->shape, &right->shape);
    int64_t count = shape_count(&output->shape);
    for (int64_t i = 0; i < count; i++, walk_next(&walk)) {
        argument_seek(&operation.left, walk.offset[0]);
        argument_seek(&operation.right, walk.offset[1]);
        if (operation.kind != OPERATION_ADD)
            operation.product = product_of_pair(&operation);
        output->balls[i] =
            operation_widen(&operation, arithmetic->real(operation.left.ball, operation.right.ball,
                                                         output->format));
        record_element(&operation, output, i);
    }
    return true;
}

bool evaluate_arithmetic(Evaluation *evaluation, const Node *node) {
    return calculate(evaluation, &reference_op(node->op)->arithmetic,
                     evaluation_input(evaluation, node, 0), evaluation_input(evaluation, node, 1),
                     evaluation_new_output(evaluation, node, 0));
}

bool evaluate_reciprocal(Evaluation *evaluation, const Node *node) {
    BallTensor one = ball_tensor_scalar(&(Ball){1, 0});
    return calculate(evaluation, &reference_op(OP_DIV)->arithmetic, &one,
                     evaluation_input(evaluation, node, 0),
                     evaluation_new_output(evaluation, node, 0));
}

/* Each partial sum comes from the last, so the rule that reorders a sum allows any other order. */
bool evaluate_sum(Evaluation *evaluation, const Node *node) {
    BallTensor total = *evaluation_input(evaluation, node, 0);
    double elements =
        (double)tensor_count(&evaluation->inference.facts[node_output(node, 0)].tensor);
    if (!evaluation_admit(evaluation, elements * (double)node->inputs.count))
        return false;
    for (size_t position = 1; position < node->inputs.count; position++) {
        BallTensor *next = evaluation_new_output(evaluation, node, 0);
        calculate(evaluation, &reference_op(OP_ADD)->arithmetic, &total,
                  evaluation_input(evaluation, node, position), next);
        total = *next;
    }
    evaluation->values[node_output(node, 0)] = total;
    return true;
}

bool evaluate_mean(Evaluation *evaluation, const Node *node) {
    if (node->inputs.count == 1)
        return evaluate_same_elements(evaluation, node);
    if (!evaluate_sum(evaluation, node))
        return false;
    BallTensor total = evaluation->values[node_output(node, 0)];
    BallTensor count = ball_tensor_scalar(&(Ball){(double)node->inputs.count, 0});
    return calculate(evaluation, &reference_op(OP_DIV)->arithmetic, &total, &count,
                     evaluation_new_output(evaluation, node, 0));
}

bool evaluate_extreme(Evaluation *evaluation, const Node *node) {
    if (node->inputs.count == 1)
        return evaluate_same_elements(evaluation, node);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    int64_t count = shape_count(&output->shape);
    if (!evaluation_afford(evaluation, (double)count * (double)node->inputs.count))
        return false;
    for (size_t position = 0; position < node->inputs.count; position++) {
        const BallTensor *input = evaluation_input(evaluation, node, position);
        Walk walk = walk_broadcast(&output->shape, &input->shape, &input->shape);
        for (int64_t i = 0; i < count; i++, walk_next(&walk)) {
            if (position == 0)
                ball_tensor_move(output, i, input, walk.offset[0]);
            else
                keep_extreme(output, i, input, walk.offset[0], reference_op(node->op)->extreme);
        }
    }
    return true;
}

bool evaluate_pairs(Evaluation *evaluation, const Node *node) {
    Pair pair = {evaluation_input(evaluation, node, 0),      evaluation_input(evaluation, node, 1),
                 evaluation_new_output(evaluation, node, 0), reference_op(node->op),
                 elementwise_coefficients(node).first != 0,  evaluation->inference.model->opset};
    Walk walk = walk_broadcast(&pair.output->shape, &pair.left->shape, &pair.right->shape);
    int64_t count = shape_count(&pair.output->shape);
    for (; pair.element < count; pair.element++, walk_next(&walk)) {
        pair.left_element = walk.offset[0];
        pair.right_element = walk.offset[1];
        pair.x = pair.left->balls[pair.left_element];
        pair.y = pair.right->balls[pair.right_element];
        if (!pair.row->combine(&pair))
            return division_is_open(evaluation);
    }
    return true;
}

static Wide integer_power(Wide base, Wide exponent) {
    if (base >= -1 && base <= 1)
        return exponent == 0               ? 1
               : base == 0 && exponent < 0 ? OUTSIDE_EVERY_TYPE
               : exponent % 2 == 0         ? base * base
                                           : base;
    /* A negative exponent gives a fraction, and the specification does not say how that rounds. */
    if (exponent < 0 || exponent > 64)
        return OUTSIDE_EVERY_TYPE;
    Wide result = 1;
    for (int done = 0; done < exponent; done++)
        multiply_integers(result, base, &result);
    return result;
}

bool combine_pow(const Pair *pair) {
    BallTensor *output = pair->output;
    Ball y = pair->y;
    if (output->integers) {
        bool whole = y.radius == 0 && y.value == trunc(y.value) && fabs(y.value) < 0x1p53;
        pair_set_integer(pair, whole ? integer_power(pair_left(pair), (int64_t)y.value)
                                     : OUTSIDE_EVERY_TYPE);
        return true;
    }
    /* An exponent of another type may be cast to that of the base. */
    if (pair->right->dtype != output->dtype && ball_is_finite(y))
        y.radius += fabs(dtype_round(output->format->stored_as, y.value) - y.value);
    output->balls[pair->element] = ball_power(pair->x, y, output->format);
    return true;
}

static Ball remainder_of(Ball x, Ball y, bool truncates, const Format *format) {
    if (!ball_is_decided(x) || !ball_is_decided(y) || ball_sign_is_open(y))
        return BALL_UNDECIDED;
    double rest = fmod(x.value, y.value);
    if (isnan(rest))
        return (Ball){NAN, 0};
    double radius = x.radius + (y.radius > 0 ? (fabs(x.value / y.value) + 1) * y.radius : 0);
    /* The specification's x - n * y may round its product. */
    double product = x.value - rest;
    if (isfinite(product) && dtype_round(format->stored_as, product) != product)
        radius += (2 * format->unit + format->storage_error) * fabs(x.value);
    bool may_wrap = fabs(rest) + radius >= fabs(y.value) - y.radius ||
                    (fabs(rest) <= radius &&
                     (!truncates || fabs(x.value) + x.radius >= fabs(y.value) - y.radius));
    if (radius > 0 && may_wrap)
        return BALL_UNDECIDED;
    Ball result = {rest, radius + (rest == 0 ? format->flush : 0)};
    return !truncates && rest != 0 && (rest < 0) != (y.value < 0) ? ball_add(result, y, format)
                                                                  : result;
}

bool combine_mod(const Pair *pair) {
    if (!pair->output->integers) {
        pair->output->balls[pair->element] =
            remainder_of(pair->x, pair->y, pair->flag, pair->output->format);
        return true;
    }
    Wide divisor = pair_right(pair);
    Wide quotient;
    if (!ball_is_decided(pair->y) || !divide_integers(pair_left(pair), divisor, &quotient) ||
        quotient > dtype_info(pair->output->dtype)->highest)
        return false;
    Wide rest = pair_left(pair) - quotient * divisor;
    pair_set_integer(pair, !pair->flag && rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor
                                                                                   : rest);
    return true;
}

bool combine_prelu(const Pair *pair) {
    Ball x = pair->x;
    if (pair->output->integers) {
        Wide result = pair_left(pair);
        if (result < 0)
            multiply_integers(result, pair_right(pair), &result);
        pair_set_integer(pair, result);
        return true;
    }
    Ball sloped = x.value - x.radius > 0 ? x : ball_multiply(x, pair->y, pair->output->format);
    pair->output->balls[pair->element] =
        fabs(x.value) <= x.radius ? ball_union(x.value < 0 ? sloped : x, x.value < 0 ? x : sloped)
                                  : sloped;
    return true;
}
