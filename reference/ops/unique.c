/* Unique. Its shapes hang on which elements are equal, so rounding must not be able to change that.
 */
#include <stdlib.h>

#include "graph/ops/index.h"
#include "reference/ops.h"

typedef struct {
    const BallTensor *input;
    Lines lines;
    bool is_open;
} Slices;

static int64_t slice_element(const Slices *slices, int64_t line, int64_t position) {
    return lines_start(&slices->lines, line) + position * slices->lines.inner;
}

static unsigned slices_order(Slices *slices, int64_t first, int64_t second) {
    for (int64_t line = 0; line < slices->lines.outer * slices->lines.inner; line++) {
        unsigned order = elements_order(slices->input, slice_element(slices, line, first),
                                        slices->input, slice_element(slices, line, second));
        slices->is_open |= order != ORDER_BELOW && order != ORDER_EQUAL && order != ORDER_ABOVE;
        if (order != ORDER_EQUAL)
            return order;
    }
    return ORDER_EQUAL;
}

static int compare_slices(const void *first, const void *second, void *context) {
    int64_t left = *(const int64_t *)first;
    int64_t right = *(const int64_t *)second;
    unsigned order = slices_order(context, left, right);
    return order == ORDER_BELOW || (order == ORDER_EQUAL && left < right) ? -1 : 1;
}

typedef struct {
    int64_t first;
    int64_t count;
    int64_t start; /* among the sorted positions */
} Group;

static int compare_firsts(const void *left, const void *right) {
    return ((const Group *)left)->first < ((const Group *)right)->first ? -1 : 1;
}

static bool store_groups(Evaluation *evaluation, const Node *node, const Slices *slices,
                         const int64_t *sorted, const Group *groups, int64_t found) {
    BallTensor *values;
    BallTensor *firsts;
    BallTensor *inverse;
    BallTensor *counts;
    if (!evaluation_shape_output(evaluation, node, 0,
                                 unique_shape(&evaluation->inference, node, found), &values) ||
        !evaluation_shape_output(evaluation, node, 1, (Shape){1, {found}}, &firsts) ||
        !evaluation_shape_output(evaluation, node, 2, (Shape){1, {slices->lines.length}},
                                 &inverse) ||
        !evaluation_shape_output(evaluation, node, 3, (Shape){1, {found}}, &counts))
        return false;
    Lines kept = {slices->lines.outer, found, slices->lines.inner};
    for (int64_t number = 0; number < found; number++) {
        const Group *group = &groups[number];
        for (int64_t line = 0; line < kept.outer * kept.inner; line++) {
            int64_t to = lines_start(&kept, line) + number * kept.inner;
            ball_tensor_move(values, to, slices->input, slice_element(slices, line, group->first));
            if (!values->integers && values->balls[to].value == 0 && group->count > 1)
                values->balls[to] = BALL_EITHER_ZERO;
        }
        if (firsts)
            ball_tensor_set_exact(firsts, number, group->first);
        if (counts)
            ball_tensor_set_exact(counts, number, group->count);
        for (int64_t k = 0; inverse && k < group->count; k++)
            ball_tensor_set_exact(inverse, sorted[group->start + k], number);
    }
    return true;
}

bool evaluate_unique(Evaluation *evaluation, const Node *node) {
    Slices slices = {evaluation_input(evaluation, node, 0),
                     compress_lines(&evaluation->inference, node)};
    int64_t length = slices.lines.length;
    if (!evaluation_admit(evaluation, 2 * (double)length))
        return false;
    int64_t *sorted = ARENA_NEW(evaluation->inference.arena, int64_t, length);
    Group *groups = ARENA_NEW(evaluation->inference.arena, Group, length);
    for (int64_t k = 0; k < length; k++)
        sorted[k] = k;
    qsort_r(sorted, (size_t)length, sizeof *sorted, compare_slices, &slices);
    int64_t found = 0;
    for (int64_t k = 0; k < length; k++) {
        if (k == 0 || slices_order(&slices, sorted[k - 1], sorted[k]) != ORDER_EQUAL)
            groups[found++] = (Group){sorted[k], 0, k};
        groups[found - 1].count++;
    }
    if (slices.is_open)
        return INFER_OPEN(&evaluation->inference,
                          "its input holds NaN, or elements that rounding could make equal");
    if (!node_int(node, "sorted", 1))
        qsort(groups, (size_t)found, sizeof *groups, compare_firsts);
    return store_groups(evaluation, node, &slices, sorted, groups, found);
}
