#include "props/judge/overflow.h"

#include "graph/ops.h"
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

/* The greatest finite magnitude of a float32 value, if that is past `largest`; else 0. */
static double excess(const Evaluation *full, ValueId id, double largest) {
    const BallTensor *value = id == NO_VALUE ? NULL : evaluation_value(full, id);
    if (!value || value->dtype != DTYPE_FLOAT32)
        return 0;
    BallCensus census = ball_tensor_census(value);
    double greatest = fmax(census.greatest, -census.least);
    return greatest > largest ? greatest : 0;
}

static double greatest_excess(const Evaluation *full, const ValueIds *ids, double largest) {
    double greatest = 0;
    LIST_EACH (id, *ids)
        greatest = fmax(greatest, excess(full, *id, largest));
    return greatest;
}

/* A node must stay in float32 if it writes or reads a value out of range. */
static bool describe(const Evaluation *full, const Format *format, const char *symptom,
                     Arena *arena, Judgement *judgement) {
    const Model *model = full->inference.model;
    NodeSites sites = graph_all_nodes(&model->graph, arena);
    const char *cause = NULL;
    const char *kept = "";
    size_t unlisted = 0;
    LIST_EACH (site, sites) {
        double written = greatest_excess(full, &site->node->outputs, format->largest);
        double read = greatest_excess(full, &site->node->inputs, format->largest);
        if (op_has(site->node->op, TRAIT_LITERAL) || (written == 0 && read == 0))
            continue;
        Phrase label = node_label(model, site->node);
        if (!cause) {
            cause = arena_format(arena, "%s %s %.6g, past %s's %.6g", label.text,
                                 read > 0 ? "reads" : "reaches", read > 0 ? read : written,
                                 dtype_name(format->stored_as), format->largest);
            judgement->op = site->node->op;
        }
        if (strlen(kept) < MESSAGE_BYTES / 3)
            kept = arena_format(arena, "%s%s%s", kept, *kept ? ", " : "", label.text);
        else
            unlisted++;
    }
    if (!cause)
        return false;
    judgement->verdict = VERDICT_OVERFLOW;
    snprintf(judgement->message, sizeof judgement->message, "%s, and %s. Keep in float32: %s%s",
             cause, symptom, kept, unlisted > 0 ? phrase(" and %zu more", unlisted).text : "");
    text_clean(judgement->message);
    return true;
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
                describe(&full[run], format,
                         phrase("%s instead of %.6g", actual_text(&output, element).text,
                                output.expected->balls[element].value)
                             .text,
                         trial->arena, judgement))
                return;
        }
    }
}
