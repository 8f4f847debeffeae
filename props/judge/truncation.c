#include "props/judge/truncation.h"

bool tensor_is_truncated(const BallTensor *expected, const Tensor *actual) {
    const double float32_slack = 0x1p-20;
    const DTypeInfo *type = dtype_info(actual->dtype);
    if (!dtype_is_float(actual->dtype) || type->size != 2 || !ball_tensor_matches(expected, actual))
        return false;
    for (int64_t i = 0; i < tensor_count(actual); i++) {
        Ball ball = expected->balls[i];
        double lost = 1 - tensor_real(actual, i) / ball.value;
        if (ball_is_decided(ball) && tensor_real(actual, i) != ball.value &&
            !(lost > -float32_slack && lost < 2 * type->unit_roundoff))
            return false;
    }
    return true;
}

bool runs_are_truncated(const Case *subject, const Evaluation *runs, const TensorList *outputs) {
    const ValueIds *ids = &subject->model.graph.outputs;
    for (size_t run = 0; run < case_run_count(subject); run++) {
        for (size_t i = 0; i < ids->count; i++) {
            const BallTensor *expected = evaluation_value(&runs[run], ids->items[i]);
            const Tensor *actual = &outputs[run].items[i];
            if (!tensor_agrees(expected, actual) && !tensor_is_truncated(expected, actual))
                return false;
        }
    }
    return true;
}

bool failure_is_truncation(const Case *subject, const Judgement *failure, Arena *arena) {
    Status ignored;
    const Evaluation *runs =
        reference_runs(subject, (ReferenceOptions){failure->precision}, arena, &ignored);
    return runs && runs_are_truncated(subject, runs, failure->actual);
}
