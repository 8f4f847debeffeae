#include "props/judge/deep.h"

#include <stdio.h>
#include <string.h>

#include "graph/check/model_check.h"
#include "graph/ops.h"
#include "props/deviation.h"
#include "props/judge/overflow.h"
#include "props/property.h"

bool case_is_large(const Case *subject) {
    const size_t least_nodes = 32;
    const double least_elements = 1 << 22;
    if (subject->model.graph.nodes.count < least_nodes || subject->model.has_foreign_ops)
        return false;
    double elements = 0;
    for (size_t lane = FIRST_RUN_LANE; lane < subject->lanes.count; lane++) {
        Arena arena = {0};
        Inference inference;
        Status ignored;
        case_infer(subject, lane, &arena, &inference, &ignored);
        for (size_t id = 0; id < subject->model.values.count; id++)
            elements +=
                inference.facts[id].known ? (double)tensor_count(&inference.facts[id].tensor) : 0;
        arena_free(&arena);
    }
    return elements >= least_elements;
}

Scatter *scatters_start(const Case *subject, Precision precision, const Progress *progress,
                        Arena *arena, Status *status) {
    if (case_draws(subject)) {
        status_set(status, STATUS_UNDECIDED, "what follows a random draw has no exact value");
        return NULL;
    }
    Scatter *scatters = ARENA_NEW(arena, Scatter, case_run_count(subject));
    for (size_t run = 0; run < case_run_count(subject); run++) {
        scatters[run] = (Scatter){subject, run, precision, progress, arena};
        if (!scatter_start(&scatters[run], status))
            return NULL;
    }
    return scatters;
}

TensorList *scatters_values(const Scatter *scatters, Arena *arena) {
    const Case *subject = scatters->subject;
    TensorList *values = ARENA_NEW(arena, TensorList, case_run_count(subject));
    for (size_t run = 0; run < case_run_count(subject); run++)
        for (size_t i = 0; i < subject->model.graph.outputs.count; i++)
            LIST_PUSH(arena, values[run], ball_tensor_values(arena, &scatters[run].outputs[i]));
    return values;
}

/* What judge_locate needs, to seek the place. */
static void set_astray(Judgement *judgement, size_t run, TensorList *expected) {
    judgement->run = run;
    judgement->expected = expected;
    judgement->is_within_whole = true;
}

static void set_wrong(Judgement *judgement, size_t run, TensorList *expected) {
    judgement->verdict = VERDICT_WRONG;
    judgement->property = reference_property;
    set_astray(judgement, run, expected);
}

static void set_far(const Scatter *scatters, size_t run, const ScatterFit *fit,
                    Judgement *judgement) {
    set_wrong(judgement, run, scatters_values(scatters, scatters->arena));
    judgement->property = fit->has_other_shape ? properties[0].name : reference_property;
}

/* Nodes that each keep within their radii may stray as far together, so a target is wrong only if
 * it can do better. In long sums the scatter is far wider than honest errors are, so less than far
 * will do if the exposed run and every fused window are better by orders of magnitude. */
static bool is_confirmed(const Scatter *scatter, const ScatterFit *fit,
                         const Piecewise *piecewise) {
    const double better = 8;
    const double least_ratio = 1.0 / 64;
    double far_better = scatter->is_narrow ? 32 : 256;
    if (fit->band == SCATTER_LOOSE || !piecewise || !piecewise->exposed_outputs)
        return fit->band == SCATTER_FAR;
    ScatterFit exposed = scatter_measure(scatter, &piecewise->exposed_outputs[scatter->run], NULL);
    if (fit->band == SCATTER_FAR)
        return better * exposed.ratio < fit->ratio;
    return !scatter->step && !scatter->has_readings && exposed.band == SCATTER_NEAR &&
           fit->ratio > fmax(least_ratio, far_better * exposed.ratio) &&
           piecewise->deviation > fmax(1, far_better * piecewise->window_deviation);
}

static void set_unsettled(const Scatter *scatter, const ScatterFit *fit, const Piecewise *piecewise,
                          Judgement *judgement) {
    judgement->verdict = VERDICT_UNDECIDED;
    scatter_describe(scatter, fit, &judgement->actual[scatter->run], judgement->message);
    if (piecewise && piecewise->deviation > 1)
        set_astray(judgement, scatter->run, piecewise->exposed_outputs);
    if (!piecewise || !piecewise->roughest || piecewise->deviation > 1)
        return;
    const Model *model = &scatter->subject->model;
    judgement_add_to_message(judgement, phrase("; the node that is furthest off is %s",
                                               node_label(model, piecewise->roughest).text)
                                            .text);
    judgement_note_node(judgement, piecewise->roughest);
}

void judge_by_scatter(Scatter *scatters, const Piecewise *piecewise, Judgement *judgement) {
    const Case *subject = scatters->subject;
    const ValueIds *outputs = &subject->model.graph.outputs;
    const bool *doubts = piecewise ? piecewise_doubts(piecewise) : NULL;
    int64_t *tight = ARENA_NEW(scatters->arena, int64_t, outputs->count);
    ScatterFit worst = {0};
    size_t worst_run = 0;
    int64_t all_tight = 0;
    judgement->elements = 0;
    judgement->precision = scatters->precision;
    for (size_t run = 0; run < case_run_count(subject); run++) {
        ScatterFit fit = scatter_fit(&scatters[run], &judgement->actual[run], tight);
        judgement->elements += fit.elements;
        for (size_t i = 0; i < outputs->count; i++)
            all_tight += doubts && doubts[outputs->items[i]] ? 0 : tight[i];
        if (run == 0 || fit.band > worst.band ||
            (fit.band == worst.band && fit.ratio > worst.ratio)) {
            worst = fit;
            worst_run = run;
        }
    }
    const Scatter *scatter = &scatters[worst_run];
    const TensorList *actual = &judgement->actual[worst_run];
    if (worst.band != SCATTER_LOOSE && isfinite(worst.error))
        judgement->whole = (WholeFit){worst.error, worst.spread};
    /* Two builds may differ as far as sound bounds allow. */
    bool has_strayed =
        piecewise && piecewise->deviation > 1 && judgement->decided < judgement->elements;
    if (worst.band >= SCATTER_UNSETTLED || all_tight > judgement->tight)
        judgement->tight = all_tight;
    if (is_confirmed(scatter, &worst, piecewise)) {
        set_far(scatters, worst_run, &worst, judgement);
        scatter_describe(scatter, &worst, actual, judgement->message);
    } else if (piecewise && piecewise->alarm.verdict != VERDICT_PASS) {
        return;
    } else if (worst.band >= SCATTER_UNSETTLED) {
        set_unsettled(scatter, &worst, piecewise, judgement);
    } else if (worst.band == SCATTER_NEAR) {
        judgement->verdict = VERDICT_PASS;
        judgement->message[0] = '\0';
    } else if (scatter->step || has_strayed || judgement->verdict != VERDICT_PASS) {
        if (has_strayed)
            judgement->verdict = VERDICT_UNDECIDED;
        scatter_describe(scatter, &worst, actual, judgement->message);
    }
    if (worst.band == SCATTER_LOOSE)
        judge_large_overflow(subject, scatters->arena, judgement);
}

static bool has_step(const Case *subject) {
    const Model *model = &subject->model;
    LIST_EACH (node, model->graph.nodes)
        if (op_has(node->op, TRAIT_STEPS))
            return true;
    return false;
}

/* A 16-bit model often gives its outputs in float32. */
static Precision coarsest_precision(const Piecewise *piecewise) {
    return model_dtypes(&piecewise->observation.subject->model) & DTYPES_HALF
               ? PRECISION_FP16
               : piecewise->precision;
}

/* With no scatter to go by, only an error of several per cent is past what a quantizing operator of
 * the target's own could make of a rounding. */
static void hold_against(const Piecewise *piecewise, TensorList *other, const char *build,
                         Judgement *judgement) {
    const Case *subject = piecewise->observation.subject;
    Precision precision = coarsest_precision(piecewise);
    for (size_t run = 0; run < case_run_count(subject) && !verdict_is_finding(judgement->verdict);
         run++) {
        for (size_t i = 0; i < subject->model.graph.outputs.count; i++) {
            const Tensor *plain = &judgement->actual[run].items[i];
            const Tensor *second = &other[run].items[i];
            if (tensor_deviation(plain, second, precision) <= 1)
                continue;
            double share = tensor_difference(plain, second);
            bool is_narrow = format_of(plain->dtype, precision)->storage_error > 0;
            bool is_far = dtype_is_float(plain->dtype) && share > (is_narrow ? 0.25 : 0.05) &&
                          !has_step(subject);
            judgement->verdict = VERDICT_UNDECIDED;
            snprintf(judgement->message, sizeof judgement->message,
                     "%.200s is %s from what the target gives with %s",
                     model_value(&subject->model, subject->model.graph.outputs.items[i])->name,
                     isfinite(share) ? phrase("off by %.2g%% of its size", 100 * share).text
                                     : "different",
                     build);
            text_clean(judgement->message);
            (is_far ? set_wrong : set_astray)(judgement, run, other);
            if (is_far)
                break;
        }
    }
}

void judge_by_other_builds(const Piecewise *piecewise, Judgement *judgement) {
    judgement->precision = piecewise->precision;
    if (case_draws(piecewise->observation.subject))
        return;
    hold_against(piecewise, piecewise->exposed_outputs, "the intermediates exposed", judgement);
    Runner runner = *piecewise->runner;
    runner.options.unoptimized = true;
    TensorList *outputs;
    Status ignored;
    if (!verdict_is_finding(judgement->verdict) && runner.traits->optimizes &&
        runner_run(&runner, piecewise->observation.subject, piecewise->arena, &outputs, &ignored))
        hold_against(piecewise, outputs, "optimizations off", judgement);
}

typedef struct {
    const Case *subject;
    const Runner *runner;
    const Judgement *failure;
    ValueIds values;
    size_t memory_limit;
    size_t builds;
} Search;

static double distance_from_expected(const Judgement *failure, const TensorList *outputs) {
    const TensorList *expected = &failure->expected[failure->run];
    double distance = 0;
    for (size_t i = 0; i < expected->count; i++)
        distance =
            fmax(distance, tensor_difference(&outputs[failure->run].items[i], &expected->items[i]));
    return distance;
}

static bool is_cured(Search *search, size_t first, size_t end) {
    progress_report(search->runner->progress, "seeking the place, build", search->builds++,
                    2 + 2 * (size_t)ceil(log2((double)search->values.count + 1)));
    Arena arena = {.limit = search->memory_limit};
    Case exposed = case_expose_values(
        search->subject, &(ValueIds){search->values.items + first, end - first}, &arena);
    TensorList *outputs;
    Status ignored;
    bool cured = runner_run(search->runner, &exposed, &arena, &outputs, &ignored) &&
                 distance_from_expected(search->failure, outputs) <
                     distance_from_expected(search->failure, search->failure->actual) / 8;
    arena_free(&arena);
    return cured;
}

void judge_locate(const Case *subject, const Runner *runner, Arena *arena, Judgement *judgement) {
    if (!judgement->is_within_whole || judgement->disagrees || judgement->pieces.has_failed_node)
        return;
    Search search = {subject, runner, judgement,
                     graph_computed_values(&subject->model.graph, arena), arena->limit};
    size_t end = search.values.count;
    for (size_t failing = 0; failing + 1 < end;) {
        size_t middle = (failing + end) / 2;
        *(is_cured(&search, 0, middle) ? &end : &failing) = middle;
    }
    size_t first = end - 1;
    if (!is_cured(&search, first, end)) {
        if (!is_cured(&search, 0, end))
            return;
        size_t failing = first;
        for (first = 0; first + 1 < failing;) {
            size_t middle = (first + failing) / 2;
            *(is_cured(&search, middle, end) ? &first : &failing) = middle;
        }
    }
    const Node **producers = model_producers(&subject->model, arena);
    const Node *from = producers[search.values.items[first]];
    const Node *to = producers[search.values.items[end - 1]];
    Judgement whole = *judgement;
    Phrase label = node_label(&subject->model, to);
    if (from == to)
        snprintf(judgement->message, sizeof judgement->message,
                 "at %s, and only while that is no output: %.700s", label.text, whole.message);
    else
        snprintf(judgement->message, sizeof judgement->message,
                 "from %s to %s, and only while those are no outputs: %.550s",
                 node_label(&subject->model, from).text, label.text, whole.message);
    text_clean(judgement->message);
    judgement_note_node(judgement, from);
    judgement_note_node(judgement, to);
}
