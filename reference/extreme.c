#include "reference/extreme.h"

unsigned elements_order(const BallTensor *left, int64_t left_element, const BallTensor *right,
                        int64_t right_element) {
    Ball x = left->balls[left_element];
    Ball y = right->balls[right_element];
    if (isnan(x.value) || isnan(y.value))
        return ORDER_NAN;
    if (ball_is_far_below(x) && x.value < y.value - y.radius)
        return ORDER_BELOW;
    if (ball_is_far_below(y) && y.value < x.value - x.radius)
        return ORDER_ABOVE;
    if (!ball_is_decided(x) || !ball_is_decided(y))
        return ORDER_BELOW | ORDER_EQUAL | ORDER_ABOVE | ORDER_NAN;
    if (left->integers) {
        Wide gap =
            ball_tensor_integer(left, left_element) - ball_tensor_integer(right, right_element);
        return gap < 0 ? ORDER_BELOW : gap > 0 ? ORDER_ABOVE : ORDER_EQUAL;
    }
    double gap = x.value == y.value ? 0 : x.value - y.value;
    double reach = ball_is_exact(x) && ball_is_exact(y) ? 0 : x.radius + y.radius;
    return (gap < reach ? ORDER_BELOW : 0) | (fabs(gap) <= reach ? ORDER_EQUAL : 0) |
           (gap > -reach ? ORDER_ABOVE : 0);
}

void keep_extreme(BallTensor *best, int64_t element, const BallTensor *other, int64_t other_element,
                  Extreme extreme) {
    unsigned order = elements_order(other, other_element, best, element);
    if (order & ORDER_NAN) {
        Ball first = best->balls[element];
        Ball second = other->balls[other_element];
        ball_tensor_set_undecided(best, element);
        /* A masked score that is held at the type's lowest value stays masked. */
        if (ball_upper_bound(first) <= FAR_BELOW && ball_upper_bound(second) <= FAR_BELOW)
            best->balls[element] =
                ball_far_below(fmax(ball_upper_bound(first), ball_upper_bound(second)));
        return;
    }
    if (order == order_of_winner(extreme))
        ball_tensor_move(best, element, other, other_element);
    if (best->integers || !(order & ORDER_EQUAL))
        return;
    Ball x = best->balls[element];
    Ball y = other->balls[other_element];
    double (*pick)(double, double) = extreme == GREATEST ? fmax : fmin;
    Ball result = {pick(x.value, y.value), fmax(x.radius, y.radius)};
    if (result.value == 0 && !signbit(x.value) != !signbit(y.value))
        result.radius = fmax(result.radius, best->format->flush);
    best->balls[element] = result;
}

int64_t line_extreme(const BallTensor *tensor, const Lines *lines, int64_t line, Extreme extreme,
                     bool last, bool *decided) {
    int64_t start = lines_start(lines, line);
    int64_t best = 0;
    for (int64_t k = 1; k < lines->length; k++)
        if (last ? !value_wins(tensor, start + best * lines->inner, start + k * lines->inner,
                               extreme)
                 : value_wins(tensor, start + k * lines->inner, start + best * lines->inner,
                              extreme))
            best = k;
    *decided = true;
    for (int64_t k = 0; k < lines->length; k++) {
        unsigned allowed = order_of_winner(extreme) | ((k < best) == last ? ORDER_EQUAL : 0);
        if (k != best &&
            elements_order(tensor, start + best * lines->inner, tensor, start + k * lines->inner) &
                ~allowed)
            *decided = false;
    }
    return best;
}
