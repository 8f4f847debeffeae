/* A Softmax row sums to 1, however far off its inputs were. */
#include "graph/ops/softmax.h"

#include "props/checks.h"
#include "reference/ops/softmax.h"
#include <math.h>

/* How far from 1 a row's sum may be; infinite or NaN where nothing can be said. */
static double allowance(const SeenValue *seen, const SoftmaxForm *form, int64_t start) {
    const Format *format = seen->expected->format;
    const Ball *results = seen->expected->balls;
    if (seen->producer->op == OP_SOFTMAX)
        return !ball_is_finite(results[start])
                   ? INFINITY
                   : ball_rounded(1, softmax_error(form->length, format), format).radius +
                         (double)form->length * ball_rounded(0, 0, format).radius;
    const Ball *inputs = evaluation_input(seen->evaluation, seen->producer, 0)->balls;
    double allowed = 0;
    for (int64_t i = start; i < start + form->length * form->inner; i += form->inner) {
        if (seen->producer->op == OP_LOG_SOFTMAX)
            allowed += exp(results[i].value) * expm1(results[i].radius);
        else if (!ball_is_finite(inputs[i]))
            return INFINITY;
    }
    return allowed;
}

bool softmax_sums_hold(const Trial *trial, const SeenValue *seen, Breach *breach) {
    (void)trial;
    bool logarithmic = is_result_of(seen, OP_LOG_SOFTMAX);
    SoftmaxForm form;
    if (!(logarithmic || is_result_of(seen, OP_SOFTMAX) || is_result_of(seen, OP_HARDMAX)) ||
        tensor_count(&seen->actual) == 0 ||
        !softmax_form(&seen->evaluation->inference, seen->producer, &form))
        return true;
    for (int64_t row = 0; row < form.outer * form.inner; row++) {
        int64_t start = lines_start(&form, row);
        double allowed = allowance(seen, &form, start);
        double sum = 0;
        for (int64_t k = 0; k < form.length; k++) {
            double value = tensor_real(&seen->actual, start + k * form.inner);
            sum += logarithmic ? exp(value) : value;
        }
        if (fabs(sum - 1) > allowed)
            return BREACH(breach,
                          "the %s row that starts at %s%s%s sums to %.8g; expected 1 ± %.2g",
                          node_op_name(seen->producer), seen->name,
                          shape_index_text(&seen->actual.shape, start).text,
                          logarithmic ? ", exponentiated," : "", sum, allowed);
    }
    return true;
}
