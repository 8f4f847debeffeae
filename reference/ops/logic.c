/* Comparisons, tests, logic, bits and Where. */
#include "reference/ops.h"

bool combine_comparison(const Pair *pair) {
    unsigned order =
        elements_order(pair->left, pair->left_element, pair->right, pair->right_element);
    unsigned wanted = pair->row->orders;
    bool holds = (order & wanted) != 0;
    ball_tensor_set_integer(pair->output, pair->element, holds, !holds || (order & ~wanted) == 0);
    return true;
}

bool combine_and(const Pair *pair) {
    pair_set_integer(pair, pair_left(pair) & pair_right(pair));
    return true;
}

bool combine_or(const Pair *pair) {
    pair_set_integer(pair, pair_left(pair) | pair_right(pair));
    return true;
}

bool combine_xor(const Pair *pair) {
    pair_set_integer(pair, pair_left(pair) ^ pair_right(pair));
    return true;
}

bool combine_shift(const Pair *pair) {
    DType dtype = pair->output->dtype;
    Wide value = pair_left(pair);
    Wide distance = pair_right(pair);
    bool rightwards = pair->flag;
    if (distance >= 0 && distance < 8 * (Wide)dtype_info(dtype)->size)
        pair_set_integer(pair, rightwards
                                   ? value >> distance
                                   : dtype_widen(dtype, dtype_wrap(dtype, (int64_t)((uint64_t)value
                                                                                    << distance))));
    else /* The result is defined from opset 28. */
        pair_set_integer(pair, pair->opset < 28          ? OUTSIDE_EVERY_TYPE
                               : rightwards && value < 0 ? -1
                                                         : 0);
    return true;
}

bool evaluate_not(Evaluation *evaluation, const Node *node) {
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    const DTypeInfo *info = dtype_info(output->dtype);
    int64_t count = shape_count(&output->shape);
    for (int64_t i = 0; i < count; i++)
        ball_tensor_set_integer(output, i,
                                info->lowest + info->highest - ball_tensor_integer(input, i),
                                ball_is_decided(input->balls[i]));
    return true;
}

bool evaluate_special_test(Evaluation *evaluation, const Node *node) {
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    Coefficients detects = elementwise_coefficients(node);
    int64_t count = shape_count(&output->shape);
    for (int64_t i = 0; i < count; i++) {
        double x = input->balls[i].value;
        bool found = node->op == OP_IS_NAN
                         ? isnan(x)
                         : isinf(x) && (x < 0 ? detects.first : detects.second) != 0;
        ball_tensor_set_integer(output, i, found, ball_is_decided(input->balls[i]));
    }
    return true;
}

bool evaluate_where(Evaluation *evaluation, const Node *node) {
    const BallTensor *condition = evaluation_input(evaluation, node, 0);
    const BallTensor *choices[] = {evaluation_input(evaluation, node, 2),
                                   evaluation_input(evaluation, node, 1)};
    BallTensor *output = evaluation_new_moved(evaluation, node, 0);
    Walk walk = walk_broadcast(&output->shape, &choices[false]->shape, &choices[true]->shape);
    shape_broadcast_strides(&condition->shape, &output->shape, walk.strides[2]);
    int64_t count = shape_count(&output->shape);
    for (int64_t i = 0; i < count; i++, walk_next(&walk)) {
        int64_t taken = condition->integers[walk.offset[2]];
        ball_tensor_move(output, i, choices[taken], walk.offset[taken]);
        if (ball_is_decided(condition->balls[walk.offset[2]]))
            continue;
        origin_move(&output->origin, i, &choices[!taken]->origin, walk.offset[!taken]);
        Ball either = ball_union(choices[false]->balls[walk.offset[false]],
                                 choices[true]->balls[walk.offset[true]]);
        ball_tensor_set_undecided(output, i);
        if (!output->integers && either.radius > 0)
            output->balls[i] = either;
    }
    return true;
}
