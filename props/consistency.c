/* Properties that compare a target with itself. Sound runtimes are not bit-exact, so two results
 * may differ by the sum of their radii. */
#include <inttypes.h>

#include "props/checks.h"

/* Whether two elements that the reference holds equal came out too far apart. */
static bool diverge(const SeenValue *first, int64_t first_element, const SeenValue *second,
                    int64_t second_element) {
    Ball one = first->expected->balls[first_element];
    Ball other = second->expected->balls[second_element];
    if (!ball_is_finite(one) || !ball_is_finite(other) || one.value != other.value)
        return false;
    if (first->expected->integers)
        return first->expected->integers[first_element] ==
                   second->expected->integers[second_element] &&
               tensor_integer(&first->actual, first_element) !=
                   tensor_integer(&second->actual, second_element);
    return fabs(tensor_real(&first->actual, first_element) -
                tensor_real(&second->actual, second_element)) > one.radius + other.radius;
}

static Phrase gap_text(const SeenValue *first, int64_t first_element, const SeenValue *second,
                       int64_t second_element) {
    double gap = fabs(tensor_real(&first->actual, first_element) -
                      tensor_real(&second->actual, second_element));
    return phrase("%.3g apart, where %.2g is allowed", gap,
                  first->expected->balls[first_element].radius +
                      second->expected->balls[second_element].radius);
}

static bool rows_are_equal(const BallTensor *tensor, int64_t first_row, int64_t second_row) {
    int64_t length = shape_span(&tensor->shape, 1, tensor->shape.rank);
    for (int64_t i = 0; i < length; i++)
        if (tensor->balls[first_row * length + i].value !=
            tensor->balls[second_row * length + i].value)
            return false;
    return true;
}

/* Results that are equal by chance, as two clipped ones are, say nothing of the batch. */
static bool inputs_repeat_row(const Trial *trial, const SeenValue *seen, int64_t first_row,
                              int64_t second_row) {
    bool batched = false;
    LIST_EACH (id, trial->subject->model.graph.inputs) {
        const BallTensor *input = evaluation_value(seen->evaluation, *id);
        if (input->shape.rank < 2 || input->shape.dims[0] != seen->actual.shape.dims[0])
            continue;
        if (!rows_are_equal(input, first_row, second_row))
            return false;
        batched = true;
    }
    return batched;
}

static bool rows_agree(const Trial *trial, const SeenValue *seen, int64_t first_row,
                       int64_t second_row, Breach *breach) {
    if (!rows_are_equal(seen->expected, first_row, second_row) ||
        !inputs_repeat_row(trial, seen, first_row, second_row))
        return true;
    int64_t length = shape_span(&seen->actual.shape, 1, seen->actual.shape.rank);
    for (int64_t i = 0; i < length; i++) {
        int64_t first = first_row * length + i;
        int64_t second = second_row * length + i;
        if (diverge(seen, first, seen, second))
            return BREACH(breach,
                          "batch rows %" PRId64 " and %" PRId64
                          " have equal inputs, but %s and %s: %s",
                          first_row, second_row, actual_text(seen, first).text,
                          actual_text(seen, second).text, gap_text(seen, first, seen, second).text);
    }
    return true;
}

/* Each row is held against the first and against the one before it. */
bool equal_rows_agree(const Trial *trial, const SeenValue *seen, Breach *breach) {
    if (seen->actual.shape.rank == 0 || tensor_count(&seen->actual) == 0 ||
        case_draws(trial->subject))
        return true;
    for (int64_t row = 1; row < seen->actual.shape.dims[0]; row++)
        if (!rows_agree(trial, seen, 0, row, breach) ||
            (row > 1 && !rows_agree(trial, seen, row - 1, row, breach)))
            return false;
    return true;
}

bool equal_runs_agree(const Trial *trial, const SeenValue *seen, Breach *breach) {
    size_t earlier = 0;
    while (earlier < seen->run && !tensor_lists_identical(case_run(trial->subject, earlier),
                                                          case_run(trial->subject, seen->run)))
        earlier++;
    if (earlier == seen->run || case_draws(trial->subject))
        return true;
    ValueId id = trial->subject->model.graph.outputs.items[seen->output];
    SeenValue before = {.expected = evaluation_value(&trial->runs[earlier], id),
                        .actual = trial->outputs[earlier].items[seen->output]};
    int64_t count = tensor_count(&seen->actual);
    for (int64_t i = 0; i < count; i++)
        if (diverge(&before, i, seen, i))
            return BREACH(breach, "%s, but was %s for the same input in run %zu: %s",
                          actual_text(seen, i).text, tensor_element_text(&before.actual, i).text,
                          earlier, gap_text(&before, i, seen, i).text);
    return true;
}
