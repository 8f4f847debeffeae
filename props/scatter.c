#include "props/scatter.h"

#include <stdio.h>
#include <xxhash.h>

#include "graph/ops.h"
#include "props/trial.h"

/* Multiples of the scatter. docs/figures.md has what healthy runtimes use of it. */
static const double within_ratio = 2;
static const double far_ratio = 8;

static uint64_t hash_whole_numbers(const BallTensor *value) {
    int64_t count = shape_count(&value->shape);
    /* A large float is whole by its size alone. */
    for (int64_t i = 0; !value->integers && i < count; i++)
        if (value->balls[i].value != trunc(value->balls[i].value) ||
            fabs(value->balls[i].value) > 0x1p24)
            return 0;
    return XXH3_64bits(value->balls, (size_t)count * sizeof(Ball)) | 1;
}

static ValueId operand_with_pole(const Node *node) {
    return op_has(node->op, TRAIT_DIVIDES | TRAIT_TANGENT)
               ? node_input(node, node->inputs.count - 1)
               : NO_VALUE;
}

static uint64_t hash_sides(const Node *pole, const BallTensor *operand) {
    uint64_t hash = 0;
    for (int64_t i = shape_count(&operand->shape); i-- > 0;) {
        double x = operand->balls[i].value;
        bool side = (op_has(pole->op, TRAIT_TANGENT) ? cos(x) : x) < 0;
        hash += side ? XXH3_64bits(&i, sizeof i) : 0;
    }
    return hash;
}

static void note_step(Scatter *scatter, const Node *node) {
    if (!scatter->step || node < scatter->step)
        scatter->step = node;
}

static void visit(void *context, size_t node, ValueId id, const BallTensor *value) {
    Scatter *scatter = context;
    const Graph *graph = &scatter->subject->model.graph;
    progress_report(scatter->progress,
                    scatter->trials == 0 ? "exact run, node" : "scattered run, node", node,
                    graph->nodes.count);
    Pole *pole = &scatter->poles[id];
    uint64_t sides = pole->node ? hash_sides(pole->node, value) : 0;
    if (scatter->trials == 0) {
        pole->sides = sides;
        scatter->steps[id] = hash_whole_numbers(value);
        scatter->is_narrow |=
            !value->integers && value->format->storage_error + value->format->factor_error > 0;
        scatter->elements += (double)shape_count(&value->shape);
        return;
    }
    const Node *own = &graph->nodes.items[node];
    uint64_t hash = scatter->steps[id] && (!scatter->step || own < scatter->step)
                        ? hash_whole_numbers(value)
                        : 0;
    if (hash && hash != scatter->steps[id])
        note_step(scatter, own);
    if (sides != pole->sides)
        note_step(scatter, pole->node);
}

/* A one-pass variance is `unstable` where a node shows it, and must not be `wrong` here. */
static bool run_trial(Scatter *scatter, Arena *arena, BallTensor **outputs, Status *status) {
    Stream stream = {{scatter->precision, .one_pass_variance = scatter->trials > 2},
                     scatter->trials,
                     visit,
                     scatter};
    bool done = reference_stream(&scatter->subject->model, case_run(scatter->subject, scatter->run),
                                 &stream, arena, outputs, status);
    scatter->has_readings |= stream.has_readings;
    return done;
}

bool scatter_start(Scatter *scatter, Status *status) {
    const Model *model = &scatter->subject->model;
    scatter->steps = ARENA_NEW(scatter->arena, uint64_t, model->values.count);
    scatter->poles = ARENA_NEW(scatter->arena, Pole, model->values.count);
    LIST_EACH (node, model->graph.nodes) {
        ValueId operand = operand_with_pole(node);
        if (operand != NO_VALUE && !scatter->poles[operand].node)
            scatter->poles[operand].node = node;
    }
    return run_trial(scatter, scatter->arena, &scatter->outputs, status) ||
           FAIL_IN(status, "in run %zu", scatter->run);
}

/* `moved` is NULL for a trial that failed. */
static void widen_output(BallTensor *exact, const BallTensor *moved) {
    bool fits = moved && shape_equal(&exact->shape, &moved->shape);
    for (int64_t i = shape_count(&exact->shape); i-- > 0;) {
        Ball *ball = &exact->balls[i];
        Ball other = fits ? moved->balls[i] : BALL_UNDECIDED;
        double gap =
            ball_holds((Ball){ball->value, 0}, other.value) ? 0 : fabs(other.value - ball->value);
        ball->radius = isnan(gap) ? INFINITY : greater(ball->radius, gap + other.radius);
    }
}

/* Few elements can all fall short by chance, and cost little. */
bool scatter_widen(Scatter *scatter) {
    const double few_elements = 1 << 16;
    if (scatter->trials == (scatter->elements < few_elements ? 32 : 4))
        return false;
    scatter->trials++;
    Arena scratch = {.used = scatter->arena->used, .limit = scatter->arena->limit};
    BallTensor *moved;
    Status ignored;
    bool done = run_trial(scatter, &scratch, &moved, &ignored);
    for (size_t i = 0; i < scatter->subject->model.graph.outputs.count; i++)
        widen_output(&scatter->outputs[i], done ? &moved[i] : NULL);
    arena_free(&scratch);
    return true;
}

typedef struct {
    double squares;
    double largest;
} Norms;

static void norms_add(Norms *norms, double size) {
    norms->squares += size * size;
    norms->largest = greater(norms->largest, size);
}

/* Masked scores would drown the others. */
static double usual_size(const BallTensor *tensor) {
    Norms values = {0};
    double count = 0;
    for (int64_t i = shape_count(&tensor->shape); i-- > 0;) {
        double size = fabs(tensor->balls[i].value);
        if (size < tensor->format->largest / 2 && ball_is_decided(tensor->balls[i])) {
            norms_add(&values, size);
            count++;
        }
    }
    return count > 0 ? sqrt(values.squares / count) : 0;
}

/* Where a step has moved, one that no trial moved may move too, unless it is one among many. */
static ScatterBand band_of(const Scatter *scatter, const BallTensor *exact, const ScatterFit *fit,
                           int64_t counted) {
    const int64_t many = 256;
    double likely_ratio = scatter->is_narrow ? 1.0 / 4 : 1.0 / 64;
    if (2 * counted < fit->elements)
        return SCATTER_LOOSE;
    /* A step that tips moves a few elements as far as a trial does. */
    bool is_tight = fit->tight == counted || (scatter->step && 4 * fit->tight >= 3 * fit->elements);
    if (fit->ratio <= (is_tight ? within_ratio : likely_ratio))
        return SCATTER_NEAR;
    /* A few errors need not average out, so each may use all of its scatter. */
    if (fit->ratio <= within_ratio && counted < many)
        return SCATTER_LOOSE;
    /* Whole numbers have no spread, so those that are wrong are counted against those that moved.
     */
    bool is_past_steps =
        exact->integers
            ? (double)(counted - fit->tight) > far_ratio * (double)(fit->elements - counted + 1)
            : fit->ratio > far_ratio && counted >= many && fit->spread > 0;
    if (scatter->step && !is_past_steps)
        return fit->ratio > within_ratio ? SCATTER_UNSETTLED : SCATTER_LOOSE;
    return fit->ratio > far_ratio && !scatter->has_readings ? SCATTER_FAR : SCATTER_UNSETTLED;
}

static ScatterFit measure_output(const Scatter *scatter, const BallTensor *exact,
                                 const Tensor *actual) {
    /* An element that scatters so far, such as one of a row that is all masked, says nothing. */
    const double wild_share = 0.5;
    ScatterFit fit = {.elements = shape_count(&exact->shape)};
    fit.has_other_shape = !ball_tensor_matches(exact, actual);
    if (fit.has_other_shape) {
        bool is_open = exact->dtype == actual->dtype && (scatter->step || scatter->has_readings);
        fit.band = is_open ? SCATTER_UNSETTLED : SCATTER_FAR;
        fit.ratio = INFINITY;
        return fit;
    }
    double size = usual_size(exact);
    Norms errors = {0};
    Norms spreads = {0};
    int64_t counted = 0;
    for (int64_t i = 0; i < fit.elements; i++) {
        Ball ball = exact->balls[i];
        double scale = isfinite(ball.value) ? greater(fabs(ball.value), size) : size;
        if (ball.radius > (exact->integers ? 0 : wild_share * scale + 4 * exact->format->flush))
            continue;
        double error = ball_holds((Ball){ball.value, 0}, tensor_real(actual, i))
                           ? 0
                           : fabs(tensor_real(actual, i) - ball.value);
        if (isnan(error) || (exact->integers && error == 0 && !ball_tensor_holds(exact, actual, i)))
            error = INFINITY;
        fit.tight +=
            error <=
            (exact->integers ? 0 : exact->format->tight_share * scale + 4 * exact->format->flush);
        counted++;
        double weight = scale > 0 ? 1 / scale : 1;
        if (error * weight > errors.largest)
            fit.worst = i;
        norms_add(&errors, error * weight);
        norms_add(&spreads, ball.radius * weight);
    }
    if (errors.largest > 0) {
        fit.error = sqrt(errors.squares / (double)counted);
        fit.ratio = fmax(sqrt(errors.squares / spreads.squares), errors.largest / spreads.largest);
    }
    fit.spread = counted > 0 ? sqrt(spreads.squares / (double)counted) : 0;
    fit.band = band_of(scatter, exact, &fit, counted);
    fit.tight = fit.band == SCATTER_NEAR ? fit.tight : 0;
    return fit;
}

ScatterFit scatter_measure(const Scatter *scatter, const TensorList *outputs, int64_t *tight) {
    ScatterFit all = {0};
    for (size_t i = 0; i < scatter->subject->model.graph.outputs.count; i++) {
        ScatterFit own = measure_output(scatter, &scatter->outputs[i], &outputs->items[i]);
        if (tight)
            tight[i] = own.tight;
        own.output = i;
        own.elements += all.elements;
        if (i == 0 || own.band > all.band || (own.band == all.band && own.ratio > all.ratio))
            all = own;
        all.elements = own.elements;
    }
    return all;
}

ScatterFit scatter_fit(Scatter *scatter, const TensorList *outputs, int64_t *tight) {
    if (scatter->trials == 0)
        scatter_widen(scatter);
    ScatterFit fit = scatter_measure(scatter, outputs, tight);
    /* More trials only widen the scatter. */
    while (fit.band >= SCATTER_UNSETTLED && scatter_widen(scatter))
        fit = scatter_measure(scatter, outputs, tight);
    return fit;
}

/* One element may have been moved little by chance, so none gets less than the usual spread. */
BallTensor scatter_bounds(Scatter *scatter, size_t output) {
    while (scatter_widen(scatter))
        continue;
    BallTensor bounds = scatter->outputs[output];
    Tensor exact = ball_tensor_values(scatter->arena, &bounds);
    double usual = measure_output(scatter, &bounds, &exact).spread * usual_size(&bounds);
    size_t count = (size_t)shape_count(&bounds.shape);
    bounds.balls = arena_copy(scatter->arena, bounds.balls, count * sizeof(Ball));
    for (size_t i = 0; i < count; i++)
        bounds.balls[i].radius = far_ratio * greater(bounds.balls[i].radius, usual);
    return bounds;
}

void scatter_describe(const Scatter *scatter, const ScatterFit *fit, const TensorList *outputs,
                      char message[MESSAGE_BYTES]) {
    const Model *model = &scatter->subject->model;
    SeenValue seen = {.name = model_value(model, model->graph.outputs.items[fit->output])->name,
                      .expected = &scatter->outputs[fit->output],
                      .actual = outputs->items[fit->output]};
    Phrase run = case_run_count(scatter->subject) > 1 ? phrase("in run %zu, ", scatter->run)
                                                      : phrase("%s", "");
    if (fit->band == SCATTER_LOOSE && scatter->step)
        snprintf(message, MESSAGE_BYTES,
                 "%srounding can move the step at %s, which scatters %.200s too far to judge it as "
                 "a whole",
                 run.text, node_label(model, scatter->step).text, seen.name);
    else if (fit->band == SCATTER_LOOSE)
        snprintf(message, MESSAGE_BYTES,
                 "%smost of %.200s may overflow, is undefined, or hangs on a rounding", run.text,
                 seen.name);
    else if (fit->has_other_shape)
        snprintf(message, MESSAGE_BYTES, "%s%.200s is %s; expected %s", run.text, seen.name,
                 tensor_type_text(&seen.actual).text,
                 tensor_type_text(&(Tensor){seen.expected->dtype, seen.expected->shape}).text);
    else if (fit->band == SCATTER_UNSETTLED && scatter->step)
        snprintf(message, MESSAGE_BYTES,
                 "%s%s; expected %.8g, but rounding can move the step at %s", run.text,
                 actual_text(&seen, fit->worst).text, seen.expected->balls[fit->worst].value,
                 node_label(model, scatter->step).text);
    else
        snprintf(message, MESSAGE_BYTES, "%s%s; expected %.8g%s", run.text,
                 actual_text(&seen, fit->worst).text, seen.expected->balls[fit->worst].value,
                 isfinite(fit->error) && !seen.expected->integers
                     ? phrase(". That output is off by %.2g%% of its size, and "
                              "rounding scatters it by %.2g%%",
                              100 * fit->error, 100 * fit->spread)
                           .text
                     : "");
    text_clean(message);
}
