/* A Softmax row sums to 1, however far off its inputs were. */
#include "graph/ops/softmax.h"

#include "props/checks.h"
#include "reference/ops/softmax.h"

bool softmax_sums_hold(const Trial *trial, const Sighting *sighting, Breach *breach) {
    (void)trial;
    SoftmaxForm form;
    if (!is_result_of(sighting, OP_SOFTMAX) || tensor_count(&sighting->actual) == 0 ||
        !softmax_form(&sighting->evaluation->inference, sighting->producer, &form))
        return true;
    const Format *format = sighting->expected->format;
    double allowed = ball_rounded(1, softmax_error(form.length, format), format).radius +
                     (double)form.length * ball_rounded(0, 0, format).radius;
    for (int64_t row = 0; row < form.outer * form.inner; row++) {
        int64_t start = lines_start(&form, row);
        if (!ball_is_finite(sighting->expected->balls[start]))
            continue;
        double sum = 0;
        for (int64_t k = 0; k < form.length; k++)
            sum += tensor_real(&sighting->actual, start + k * form.inner);
        if (fabs(sum - 1) > allowed)
            return BREACH(breach,
                          "the Softmax row that starts at %s%s sums to %.8g; expected 1 ± %.2g",
                          sighting->name, shape_index_text(&sighting->actual.shape, start).text,
                          sum, allowed);
    }
    return true;
}
