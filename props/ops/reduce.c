/* The order of TopK's values, and indices that must point at extremes. These hold among near ties
 * too, where the reference cannot name one answer. */
#include "graph/ops/reduce.h"
#include "props/checks.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* TopK, or ArgMax or ArgMin as taking one element. */
typedef struct {
    const SeenValue *seen;
    LineForm form;
    Lines results;
    Extreme extreme;
    bool sorted;
    Candidates line;
} Selection;

static bool open_selection(const Trial *trial, const SeenValue *seen, Selection *selection) {
    const Node *node = seen->producer;
    LineForm form;
    if (!(node->op == OP_TOP_K ? top_k_form : arg_extreme_form)(&seen->evaluation->inference, node,
                                                                &form) ||
        tensor_count(&seen->actual) == 0)
        return false;
    *selection =
        (Selection){seen,
                    form,
                    {form.lines.outer, form.count, form.lines.inner},
                    node_int(node, "largest", node->op != OP_ARG_MIN) ? GREATEST : LEAST,
                    node_int(node, "sorted", 1) != 0,
                    {evaluation_input(seen->evaluation, node, 0),
                     ARENA_NEW(trial->arena, int64_t, form.lines.length), form.lines.length}};
    return true;
}

/* Returns false if the line may hold a NaN. */
static bool find_line(Selection *selection, int64_t line) {
    const Lines *lines = &selection->form.lines;
    for (int64_t k = 0, start = lines_start(lines, line); k < lines->length; k++)
        selection->line.elements[k] = start + k * lines->inner;
    return candidates_are_ordered(&selection->line);
}

static int64_t result_element(const Selection *selection, int64_t line, int64_t rank) {
    return lines_start(&selection->results, line) + rank * selection->results.inner;
}

/* A target that flushes subnormals may leave them in any order among the zeros. */
static bool is_out_of_order(const Selection *selection, int64_t earlier, int64_t later) {
    const SeenValue *seen = selection->seen;
    const Tensor *actual = &seen->actual;
    if (seen->expected->integers)
        return (tensor_wide(actual, later) - tensor_wide(actual, earlier)) * selection->extreme > 0;
    const Ball *balls = seen->expected->balls;
    double rise =
        (tensor_real(actual, later) - tensor_real(actual, earlier)) * (int)selection->extreme;
    return rise >
           fmin(balls[earlier].radius + balls[later].radius, 2 * seen->expected->format->flush);
}

bool top_k_order_holds(const Trial *trial, const SeenValue *seen, Breach *breach) {
    Selection selection;
    if (!is_result_of(seen, OP_TOP_K) || !open_selection(trial, seen, &selection) ||
        !selection.sorted)
        return true;
    for (int64_t line = 0; line < selection.results.outer * selection.results.inner; line++) {
        for (int64_t rank = find_line(&selection, line) ? selection.form.count - 1 : 0; rank > 0;
             rank--) {
            int64_t earlier = result_element(&selection, line, rank - 1);
            int64_t later = result_element(&selection, line, rank);
            if (is_out_of_order(&selection, earlier, later))
                return BREACH(breach, "TopK is not in %s order: %s, and %s",
                              selection.extreme == GREATEST ? "falling" : "rising",
                              actual_text(seen, earlier).text, actual_text(seen, later).text);
        }
    }
    return true;
}

/* `taken` comes cleared, with a flag for each position of the line. */
static bool line_indices_hold(const Selection *selection, int64_t line, bool *taken,
                              Breach *breach) {
    const SeenValue *seen = selection->seen;
    const Candidates *all = &selection->line;
    int64_t weakest = -1;
    int64_t weakest_result = 0;
    for (int64_t rank = 0; rank < selection->form.count; rank++) {
        int64_t result = result_element(selection, line, rank);
        int64_t position = tensor_integer(&seen->actual, result);
        if (position < 0 || position >= all->count || taken[position])
            return BREACH(breach, "%s, which is %s", actual_text(seen, result).text,
                          position < 0 || position >= all->count ? "outside its axis"
                                                                 : "taken twice");
        taken[position] = true;
        int64_t chosen = all->elements[position];
        if (weakest >= 0 && selection->sorted &&
            surely_wins(all->tensor, chosen, weakest, selection->extreme))
            return BREACH(breach, "%s, though its element beats that of an earlier index: %s",
                          actual_text(seen, result).text, actual_text(seen, weakest_result).text);
        if (weakest < 0 || value_wins(all->tensor, weakest, chosen, selection->extreme)) {
            weakest = chosen;
            weakest_result = result;
        }
    }
    for (int64_t position = 0; position < all->count; position++)
        if (!taken[position] &&
            surely_wins(all->tensor, all->elements[position], weakest, selection->extreme))
            return BREACH(breach, "%s, though the element at %" PRId64 " is %s",
                          actual_text(seen, weakest_result).text, position,
                          selection->extreme == GREATEST ? "greater" : "less");
    return true;
}

bool extreme_indices_hold(const Trial *trial, const SeenValue *seen, Breach *breach) {
    OpKind op = seen->producer ? seen->producer->op : OP_UNKNOWN;
    if (op == OP_MAX_POOL && seen->position == 1)
        return pool_indices_hold(trial, seen, breach);
    Selection selection;
    if (!(op == OP_ARG_MAX || op == OP_ARG_MIN || (op == OP_TOP_K && seen->position == 1)) ||
        !open_selection(trial, seen, &selection))
        return true;
    bool *taken = ARENA_NEW(trial->arena, bool, selection.line.count);
    for (int64_t line = 0; line < selection.results.outer * selection.results.inner; line++) {
        bool is_suspected = false;
        for (int64_t rank = 0; !is_suspected && rank < selection.form.count; rank++)
            is_suspected = is_suspect(trial, seen, result_element(&selection, line, rank));
        if (!is_suspected || !find_line(&selection, line))
            continue;
        memset(taken, 0, (size_t)selection.line.count * sizeof *taken);
        if (!line_indices_hold(&selection, line, taken, breach))
            return false;
    }
    return true;
}
