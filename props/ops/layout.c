/* Operators that only move elements make no new values. These tell a wrong value from a misplaced
 * one, so they look only where the reference disagrees and the operands were given. */
#include "props/checks.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef enum { COMPUTES, PERMUTES, SELECTS } Movement;

static const Movement movements[OP_COUNT] = {
    [OP_TRANSPOSE] = PERMUTES,
    [OP_RESHAPE] = PERMUTES,
    [OP_FLATTEN] = PERMUTES,
    [OP_SQUEEZE] = PERMUTES,
    [OP_UNSQUEEZE] = PERMUTES,
    [OP_DEPTH_TO_SPACE] = PERMUTES,
    [OP_SPACE_TO_DEPTH] = PERMUTES,
    [OP_CONCAT] = PERMUTES,
    [OP_SLICE] = SELECTS,
    [OP_SPLIT] = SELECTS,
    [OP_EXPAND] = SELECTS,
    [OP_TILE] = SELECTS,
    [OP_GATHER] = SELECTS,
    [OP_GATHER_ELEMENTS] = SELECTS,
    [OP_GATHER_ND] = SELECTS,
    [OP_COMPRESS] = SELECTS,
    [OP_REDUCE_MAX] = SELECTS,
    [OP_REDUCE_MIN] = SELECTS,
    [OP_REVERSE_SEQUENCE] = PERMUTES,
};

static bool is_blamed_mover(const Trial *trial, const SeenValue *seen, Movement movement) {
    return seen->producer && movements[seen->producer->op] == movement &&
           operands_are_given(trial, seen->producer) &&
           !tensor_agrees(seen->expected, &seen->actual);
}

/* NaN comes last. */
static int compare_elements(const void *first, const void *second, void *context) {
    const Tensor *tensor = context;
    int64_t left = *(const int64_t *)first;
    int64_t right = *(const int64_t *)second;
    if (!dtype_is_float(tensor->dtype))
        return (tensor_wide(tensor, left) > tensor_wide(tensor, right)) -
               (tensor_wide(tensor, left) < tensor_wide(tensor, right));
    double x = tensor_real(tensor, left);
    double y = tensor_real(tensor, right);
    return isnan(x) || isnan(y) ? !!isnan(x) - !!isnan(y) : (x > y) - (x < y);
}

static int64_t *sort_elements(Tensor tensor, Arena *arena) {
    int64_t count = tensor_count(&tensor);
    int64_t *order = ARENA_NEW(arena, int64_t, count);
    for (int64_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, (size_t)count, sizeof *order, compare_elements, &tensor);
    return order;
}

bool same_values_hold(const Trial *trial, const SeenValue *seen, Breach *breach) {
    if (!is_blamed_mover(trial, seen, PERMUTES))
        return true;
    int64_t *actual = sort_elements(seen->actual, trial->arena);
    int64_t *expected =
        sort_elements(ball_tensor_values(trial->arena, seen->expected), trial->arena);
    for (int64_t rank = 0; rank < tensor_count(&seen->actual); rank++)
        if (!candidates_include(&(Candidates){seen->expected, &expected[rank], 1}, &seen->actual,
                                actual[rank]))
            return BREACH(
                breach,
                "%s does not keep its input's values: with both sorted, %s at place %" PRId64
                ", where the input has %s",
                node_op_name(seen->producer), actual_text(seen, actual[rank]).text, rank,
                expected_text(seen, expected[rank]).text);
    return true;
}

bool input_values_hold(const Trial *trial, const SeenValue *seen, Breach *breach) {
    if (!is_blamed_mover(trial, seen, SELECTS))
        return true;
    const BallTensor *input = evaluation_input(seen->evaluation, seen->producer, 0);
    Candidates all = {input, .count = shape_count(&input->shape)};
    all.elements = ARENA_NEW(trial->arena, int64_t, all.count);
    for (int64_t k = 0; k < all.count; k++)
        all.elements[k] = k;
    /* Each search reads the whole input. */
    int searches_left = all.count > 0 ? 64 : 0;
    for (int64_t i = 0; searches_left > 0 && i < tensor_count(&seen->actual); i++) {
        if (ball_tensor_holds(seen->expected, &seen->actual, i))
            continue;
        if (!candidates_include(&all, &seen->actual, i))
            return BREACH(breach, "%s, which is nowhere in %s's input; expected %s",
                          actual_text(seen, i).text, node_op_name(seen->producer),
                          expected_text(seen, i).text);
        searches_left--;
    }
    return true;
}
