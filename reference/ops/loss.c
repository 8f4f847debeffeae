#include "graph/ops/loss.h"
#include "reference/ops.h"
#include "reference/sum.h"

bool evaluate_likelihood_loss(Evaluation *evaluation, const Node *node) {
    const BallTensor *input = evaluation_input(evaluation, node, 0);
    const BallTensor *labels = evaluation_input(evaluation, node, 1);
    const BallTensor *weights = evaluation_input(evaluation, node, 2);
    BallTensor *output = evaluation_new_output(evaluation, node, 0);
    const Format *format = output->format;
    const Attribute *ignored = node_attribute(node, "ignore_index");
    LossReduction reduction = (LossReduction)node_choice(node, "reduction");
    Lines lines = shape_lines(&input->shape, 1, 2);
    int64_t count = lines.outer * lines.inner;
    Sum losses = {0};
    Sum total_weight = {0};
    for (int64_t line = 0; line < count; line++) {
        Ball loss = BALL_EITHER_ZERO;
        int64_t label;
        if (!ignored || !ball_is_decided(labels->balls[line]) ||
            labels->integers[line] != ignored->integer) {
            if (!read_position(evaluation, labels, line, lines.length, &label))
                return false;
            Ball weight = weights ? weights->balls[label] : (Ball){1, 0};
            loss = ball_multiply(input->balls[lines_start(&lines, line) + label * lines.inner],
                                 (Ball){-weight.value, weight.radius}, format);
            sum_add(&total_weight, weight, (Ball){1, 0});
        }
        sum_add(&losses, loss, (Ball){1, 0});
        if (reduction == LOSS_EACH)
            output->balls[line] = loss;
    }
    if (reduction == LOSS_EACH)
        return true;
    Ball sum = count > 0 ? sum_ball(&losses, count, format) : BALL_EITHER_ZERO;
    Ball divisor = sum_ball(&total_weight, count, format);
    /* Nothing says what the mean of no weight is. */
    output->balls[0] = reduction == LOSS_SUM ? sum
                       : divisor.value == 0  ? BALL_UNDECIDED
                                             : ball_divide(sum, divisor, format);
    return true;
}

void define_cross_entropy_loss(Unfused *unfused) {
    ValueId logarithms = unfused_emit_with(
        unfused, UNFUSED_DRAFT(unfused, OP_LOG_SOFTMAX, unfused_input(unfused, 0)), "axis", 1);
    unfused_output(unfused, 0,
                   APPLY_INHERITING(unfused, OP_LIKELIHOOD_LOSS, logarithms,
                                    unfused_input(unfused, 1), unfused_input(unfused, 2)));
    unfused_output(unfused, 1, logarithms);
}
