/* Ordering elements of any type. The specification says nothing of NaN in a maximum, nor of which
 * of two zeros wins. */
#pragma once

#include "reference/ball.h"

typedef enum { LEAST = -1, GREATEST = 1 } Extreme;

typedef enum { ORDER_BELOW = 1, ORDER_EQUAL = 2, ORDER_ABOVE = 4, ORDER_NAN = 8 } Order;

/* Every Order that a target could find between two elements of one type, as a set. */
unsigned elements_order(const BallTensor *left, int64_t left_element, const BallTensor *right,
                        int64_t right_element);

/* Replaces an element of `best` by the extreme of itself and another. */
void keep_extreme(BallTensor *best, int64_t element, const BallTensor *other, int64_t other_element,
                  Extreme extreme);

/* The position of the first extreme of a line that has elements, or of the last. It is only
 * likely unless `decided` is set. */
int64_t line_extreme(const BallTensor *tensor, const Lines *lines, int64_t line, Extreme extreme,
                     bool last, bool *decided);

/* The Order of an element that wins against another. */
static inline unsigned order_of_winner(Extreme extreme) {
    return extreme == GREATEST ? ORDER_ABOVE : ORDER_BELOW;
}

/* Whether an element's own value wins against another's, whatever their radii. */
static inline bool value_wins(const BallTensor *tensor, int64_t element, int64_t other,
                              Extreme extreme) {
    if (tensor->integers)
        return (ball_tensor_integer(tensor, element) - ball_tensor_integer(tensor, other)) *
                   extreme >
               0;
    return tensor->balls[element].value * (int)extreme > tensor->balls[other].value * (int)extreme;
}
