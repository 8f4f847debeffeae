#include "props/ops/candidates.h"

#include <math.h>

bool candidates_are_ordered(const Candidates *candidates) {
    for (int64_t k = 0; k < candidates->count; k++) {
        Ball x = candidates->tensor->balls[candidates->elements[k]];
        if (!ball_is_decided(x) || isnan(x.value))
            return false;
    }
    return candidates->count > 0;
}

bool candidates_include(const Candidates *candidates, const Tensor *actual, int64_t element) {
    const BallTensor *tensor = candidates->tensor;
    for (int64_t k = 0; k < candidates->count; k++) {
        int64_t own = candidates->elements[k];
        if (tensor->integers && ball_is_decided(tensor->balls[own])
                ? ball_tensor_integer(tensor, own) == tensor_wide(actual, element)
                : ball_holds(tensor->balls[own], tensor_real(actual, element)))
            return true;
    }
    return false;
}

bool surely_wins(const BallTensor *tensor, int64_t element, int64_t other, Extreme extreme) {
    return elements_order(tensor, element, tensor, other) == order_of_winner(extreme);
}

bool candidate_may_win(const Candidates *candidates, int64_t chosen, Extreme extreme) {
    bool listed = false;
    for (int64_t k = 0; k < candidates->count; k++)
        listed |= candidates->elements[k] == chosen;
    for (int64_t k = 0; listed && k < candidates->count; k++)
        if (surely_wins(candidates->tensor, candidates->elements[k], chosen, extreme))
            return false;
    return listed;
}
