#include "props/judge/overflow.h"

#include "graph/ops.h"
#include "reference/stream.h"
#include <math.h>
#include <stdio.h>
#include <string.h>

static double root_mean_square(const BallTensor *tensor) {
    double squares = 0;
    int64_t count = shape_count(&tensor->shape);
    for (int64_t i = 0; i < count; i++)
        if (isfinite(tensor->balls[i].value))
            squares += tensor->balls[i].value * tensor->balls[i].value;
    return sqrt(squares / (double)count);
}

/* The first element that only overflow leaves open, and that is far from its true value; or -1. */
static int64_t find_spoiled(const BallTensor *narrow, const BallTensor *full,
                            const Tensor *actual) {
    double allowed = narrow->format->tight_share * root_mean_square(full);
    for (int64_t i = 0; i < tensor_count(actual); i++) {
        Ball ball = full->balls[i];
        if (!ball_is_decided(narrow->balls[i]) && ball_is_finite(ball) &&
            !(fabs(tensor_real(actual, i) - ball.value) <=
              ball.radius + allowed + narrow->format->tight_share * fabs(ball.value)))
            return i;
    }
    return -1;
}

/* The greatest finite magnitude of a float32 value; else 0. */
static double peak_of(const BallTensor *value) {
    double peak = 0;
    for (int64_t i = value && value->dtype == DTYPE_FLOAT32 ? shape_count(&value->shape) : 0;
         i-- > 0;) {
        Ball ball = ball_tensor_at(value, i);
        peak = ball_is_finite(ball) ? fmax(peak, fabs(ball.value)) : peak;
    }
    return peak;
}

/* The greatest peak of some values, if that is past `largest`; else 0. */
static double greatest_excess(const double *peaks, const ValueIds *ids, double largest) {
    double greatest = 0;
    LIST_EACH (id, *ids)
        greatest = *id == NO_VALUE ? greatest : fmax(greatest, peaks[*id]);
    return greatest > largest ? greatest : 0;
}

/* A node must stay in float32 if it writes or reads a value out of range. `peaks` is by ValueId. */
static bool describe(const Model *model, const double *peaks, const Format *format,
                     const char *symptom, Arena *arena, Judgement *judgement) {
    NodeSites sites = graph_all_nodes(&model->graph, arena);
    const char *cause = NULL;
    const char *kept = "";
    size_t unlisted = 0;
    LIST_EACH (site, sites) {
        double written = greatest_excess(peaks, &site->node->outputs, format->largest);
        double read = greatest_excess(peaks, &site->node->inputs, format->largest);
        if (op_has(site->node->op, TRAIT_LITERAL) || (written == 0 && read == 0))
            continue;
        Phrase label = node_label(model, site->node);
        if (!cause) {
            cause = arena_format(arena, "%s %s %.6g, past %s's %.6g", label.text,
                                 read > 0 ? "reads" : "reaches", read > 0 ? read : written,
                                 dtype_name(format->stored_as), format->largest);
            judgement->op = site->node->op;
        }
        judgement_note_node(judgement, site->node);
        if (strlen(kept) < MESSAGE_BYTES / 3)
            kept = arena_format(arena, "%s%s%s", kept, *kept ? ", " : "", label.text);
        else
            unlisted++;
    }
    if (!cause)
        return false;
    judgement->verdict = VERDICT_OVERFLOW;
    judgement->property = NULL;
    judgement->disagrees = false;
    snprintf(judgement->message, sizeof judgement->message, "%s, and %s. Keep in float32: %s%s",
             cause, symptom, kept, unlisted > 0 ? phrase(" and %zu more", unlisted).text : "");
    text_clean(judgement->message);
    return true;
}

static double *evaluated_peaks(const Evaluation *full, Arena *arena) {
    size_t count = full->inference.model->values.count;
    double *peaks = ARENA_NEW(arena, double, count);
    for (size_t id = 0; id < count; id++)
        peaks[id] = peak_of(evaluation_value(full, (ValueId)id));
    return peaks;
}

void judge_overflow(const Trial *trial, Judgement *judgement) {
    const Model *model = &trial->subject->model;
    ReferenceOptions options = trial->runs[0].options;
    const Format *format = format_of(DTYPE_FLOAT32, options.precision);
    if (format->stored_as == DTYPE_FLOAT32)
        return;
    options.precision = PRECISION_FULL;
    Status ignored;
    const Evaluation *full = reference_runs(trial->subject, options, trial->arena, &ignored);
    for (size_t run = 0; full && run < case_run_count(trial->subject); run++) {
        for (size_t i = 0; i < model->graph.outputs.count; i++) {
            ValueId id = model->graph.outputs.items[i];
            SeenValue output = {.name = model_value(model, id)->name,
                                .expected = evaluation_value(&full[run], id),
                                .actual = trial->outputs[run].items[i]};
            if (!shape_equal(&output.expected->shape, &output.actual.shape))
                continue;
            int64_t element = find_spoiled(evaluation_value(&trial->runs[run], id), output.expected,
                                           &output.actual);
            judgement->run = run;
            if (element >= 0 &&
                describe(model, evaluated_peaks(&full[run], trial->arena), format,
                         phrase("%s instead of %.6g", actual_text(&output, element).text,
                                output.expected->balls[element].value)
                             .text,
                         trial->arena, judgement))
                return;
        }
    }
}

static void note_peak(void *peaks, size_t node, ValueId id, const BallTensor *value) {
    (void)node;
    ((double *)peaks)[id] = peak_of(value);
}

static double *stored_peaks(const Case *subject, size_t run, Arena *arena) {
    double *peaks = ARENA_NEW(arena, double, subject->model.values.count);
    Status ignored;
    const Fact *facts =
        inference_start(&subject->model, case_run(subject, run), arena, &ignored).facts;
    for (size_t id = 0; id < subject->model.values.count; id++) {
        const Tensor *tensor = &facts[id].tensor;
        if (tensor->data)
            peaks[id] =
                peak_of(&(BallTensor){tensor->dtype, format_of(tensor->dtype, PRECISION_FULL),
                                      tensor->shape, .stored = tensor});
    }
    return peaks;
}

static bool run_overflows(const Case *subject, size_t run, const Format *format, Arena *arena,
                          Judgement *judgement) {
    const Model *model = &subject->model;
    double *peaks = stored_peaks(subject, run, arena);
    BallTensor *full;
    BallTensor *narrow;
    Status ignored;
    if (!reference_stream(model, case_run(subject, run), &(Stream){.visit = note_peak, peaks},
                          arena, &full, &ignored) ||
        !reference_stream(model, case_run(subject, run), &(Stream){{judgement->precision}}, arena,
                          &narrow, &ignored))
        return false;
    for (size_t i = 0; i < model->graph.outputs.count; i++) {
        SeenValue output = {.name = model_value(model, model->graph.outputs.items[i])->name,
                            .actual = judgement->actual[run].items[i]};
        bool is_alike = shape_equal(&full[i].shape, &output.actual.shape) &&
                        shape_equal(&full[i].shape, &narrow[i].shape);
        int64_t element = is_alike ? find_spoiled(&narrow[i], &full[i], &output.actual) : -1;
        if (element >= 0 &&
            describe(model, peaks, format,
                     phrase("%s instead of %.6g", actual_text(&output, element).text,
                            full[i].balls[element].value)
                         .text,
                     arena, judgement))
            return true;
    }
    return false;
}

void judge_large_overflow(const Case *subject, Arena *arena, Judgement *judgement) {
    const Format *format = format_of(DTYPE_FLOAT32, judgement->precision);
    for (size_t run = 0; format->stored_as != DTYPE_FLOAT32 && run < case_run_count(subject);
         run++) {
        if (run_overflows(subject, run, format, arena, judgement)) {
            judgement->run = run;
            return;
        }
    }
}
