/* Boxes that survive suppression overlap little. */
#include "graph/ops/vision.h"

#include <inttypes.h>

#include "props/checks.h"
#include "reference/ops/suppression.h"

enum { SAMPLE, CLASS, BOX, NUMBERS_A_BOX };

static int64_t number_of(const SeenValue *seen, int64_t row, int which) {
    return tensor_integer(&seen->actual, row * NUMBERS_A_BOX + which);
}

static const Ball *box_of(const SeenValue *seen, const BallTensor *boxes, int64_t row) {
    return boxes->balls +
           4 * (number_of(seen, row, SAMPLE) * boxes->shape.dims[1] + number_of(seen, row, BOX));
}

bool boxes_stay_apart(const Trial *trial, const SeenValue *seen, Breach *breach) {
    (void)trial;
    if (!is_result_of(seen, OP_SUPPRESSION) || tensor_agrees(seen->expected, &seen->actual))
        return true;
    const Node *node = seen->producer;
    const BallTensor *boxes = evaluation_input(seen->evaluation, node, 0);
    const BallTensor *given = evaluation_input(seen->evaluation, node, SUPPRESSION_OVERLAP);
    const int64_t *bounds = evaluation_input(seen->evaluation, node, 1)->shape.dims;
    Ball most = given ? given->balls[0] : (Ball){0, 0};
    for (int64_t i = 0; i < tensor_count(&seen->actual); i++)
        if (tensor_integer(&seen->actual, i) < 0 ||
            tensor_integer(&seen->actual, i) >= bounds[i % NUMBERS_A_BOX])
            return BREACH(breach, "%s, which is out of range", actual_text(seen, i).text);
    for (int64_t row = 1; row < seen->actual.shape.dims[0]; row++) {
        for (int64_t other = row - 1;
             other >= 0 && number_of(seen, other, SAMPLE) == number_of(seen, row, SAMPLE) &&
             number_of(seen, other, CLASS) == number_of(seen, row, CLASS);
             other--) {
            Ball overlap = boxes_overlap(box_of(seen, boxes, other), box_of(seen, boxes, row),
                                         node_int(node, "center_point_box", 0) != 0, boxes->format);
            if (overlap.value - overlap.radius > most.value + most.radius)
                return BREACH(breach,
                              "%s keeps the boxes %" PRId64 " and %" PRId64
                              " of one class, which overlap by %.3g; at most %.3g is allowed",
                              seen->name, number_of(seen, other, BOX), number_of(seen, row, BOX),
                              overlap.value, most.value);
        }
    }
    return true;
}
