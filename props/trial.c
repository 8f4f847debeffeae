#include "props/trial.h"

#include <stdarg.h>
#include <stdio.h>

#include "graph/check/model_check.h"

Evaluation *reference_runs(const Case *subject, ReferenceOptions options, Arena *arena,
                           Status *status) {
    Model model = subject->model;
    if (model.has_foreign_ops && !model_check(&model, status))
        return NULL;
    Evaluation *runs = ARENA_NEW(arena, Evaluation, case_run_count(subject));
    for (size_t run = 0; run < case_run_count(subject); run++) {
        if (!reference_evaluate(&subject->model, case_run(subject, run), options, arena, &runs[run],
                                status)) {
            status_prefix(status, "in run %zu", run);
            return NULL;
        }
    }
    return runs;
}

TensorList *evaluated_outputs(const Case *subject, const Evaluation *runs, Arena *arena) {
    TensorList *outputs = ARENA_NEW(arena, TensorList, case_run_count(subject));
    for (size_t run = 0; run < case_run_count(subject); run++)
        LIST_EACH (id, subject->model.graph.outputs)
            LIST_PUSH(arena, outputs[run],
                      ball_tensor_values(arena, evaluation_value(&runs[run], *id)));
    return outputs;
}

bool reference_outputs(const Case *subject, Arena *arena, TensorList **outputs, Status *status) {
    const Evaluation *runs = reference_runs(subject, (ReferenceOptions){0}, arena, status);
    if (runs)
        *outputs = evaluated_outputs(subject, runs, arena);
    return runs != NULL;
}

bool tensor_agrees(const BallTensor *expected, const Tensor *actual) {
    if (!ball_tensor_matches(expected, actual))
        return false;
    int64_t count = tensor_count(actual);
    for (int64_t element = 0; element < count; element++)
        if (!ball_tensor_holds(expected, actual, element))
            return false;
    return true;
}

bool outputs_agree(const Evaluation *evaluation, const TensorList *outputs) {
    const ValueIds *ids = &evaluation->inference.model->graph.outputs;
    for (size_t i = 0; i < ids->count; i++)
        if (!tensor_agrees(evaluation_value(evaluation, ids->items[i]), &outputs->items[i]))
            return false;
    return true;
}

void breach_set(Breach *breach, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(breach->message, sizeof breach->message, format, arguments);
    va_end(arguments);
}

Phrase actual_text(const SeenValue *seen, int64_t element) {
    const Shape *shape = &seen->actual.shape;
    return phrase("%.80s%s is %s", seen->name,
                  shape->rank > 0 ? shape_index_text(shape, element).text : "",
                  tensor_element_text(&seen->actual, element).text);
}

Phrase expected_text(const SeenValue *seen, int64_t element) {
    const BallTensor *expected = seen->expected;
    Ball ball = expected->balls[element];
    if (!ball_is_decided(ball))
        return phrase("a value that the reference cannot decide");
    if (expected->dtype == DTYPE_BOOL)
        return phrase(expected->integers[element] ? "true" : "false");
    if (expected->integers)
        return tensor_element_text(
            &(Tensor){expected->dtype == DTYPE_UINT64 ? DTYPE_UINT64 : DTYPE_INT64,
                      .data = expected->integers},
            element);
    if (isnan(ball.value))
        return phrase("NaN");
    return phrase("%.*g ± %.2g", expected->dtype == DTYPE_FLOAT64 ? 17 : 8, ball.value,
                  ball.radius);
}

bool operands_are_given(const Trial *trial, const Node *node) {
    const Model *model = &trial->subject->model;
    LIST_EACH (id, node->inputs)
        if (*id != NO_VALUE && !model_value(model, *id)->initializer &&
            !value_ids_contain(&model->graph.inputs, *id))
            return false;
    return true;
}

bool is_suspect(const Trial *trial, const SeenValue *seen, int64_t element) {
    return !ball_is_decided(seen->expected->balls[element]) ||
           (!ball_tensor_holds(seen->expected, &seen->actual, element) &&
            operands_are_given(trial, seen->producer));
}
