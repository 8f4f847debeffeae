#include "props/explain/probes.h"

#include <math.h>

#include "graph/edit/edit.h"
#include "graph/feed/feed.h"
#include "props/explain/lengthen.h"
#include "props/explain/options.h"

typedef struct {
    const Case *subject;
    const Judgement *failure;
    const Runner *runner;
    const bool *shape_values;
    Arena *arena;
    Probes probes;
    uint64_t seed;
} Prober;

typedef struct {
    double low;
    double high;
    bool redraws_integers; /* which may be indices, and then spoil the probe */
} Draw;

static const Draw usual_draw = {-10, 10};

static void redraw(Tensor *tensor, Draw draw, uint64_t seed, Arena *arena) {
    if (dtype_in(tensor->dtype, DTYPES_FLOAT) && !tensor->shape.parts)
        *tensor = tensor_random(arena, tensor->dtype, &tensor->shape, draw.low, draw.high, seed);
    if (!dtype_in(tensor->dtype, DTYPES_INTEGER) || !draw.redraws_integers || tensor->shape.parts)
        return;
    double high = dtype_in(tensor->dtype, DTYPES_BYTE) ? fmin(draw.high, INT8_MAX) : draw.high;
    double low = dtype_in(tensor->dtype, DTYPES_UNSIGNED) ? 0 : -high;
    *tensor = tensor_random(arena, tensor->dtype, &tensor->shape, low, high, seed);
}

static void redraw_inputs(Case *subject, size_t run, Draw draw, uint64_t *seed, Arena *arena) {
    const bool *shape_values = model_shape_values(&subject->model, arena);
    for (size_t i = 0; i < subject->model.graph.inputs.count; i++)
        if (!shape_values[subject->model.graph.inputs.items[i]])
            redraw(&case_run(subject, run)->items[i], draw, ++*seed, arena);
}

void case_redraw_floats(Case *subject, size_t run, double low, double high, Arena *arena) {
    redraw_inputs(subject, run, (Draw){low, high}, &(uint64_t){run << 8}, arena);
}

static bool add_probe(Prober *prober, const Case *subject, bool has_same_model) {
    Arena *arena = prober->arena;
    size_t run = prober->failure->run;
    Status *status = ARENA_NEW(arena, Status, 1);
    Probe probe = {arena_copy(arena, subject, sizeof *subject), .has_same_model = has_same_model};
    const Evaluation *runs =
        has_same_model &&
                tensor_lists_identical(case_run(subject, run), case_run(prober->subject, run))
            ? NULL
            : reference_runs(probe.subject, (ReferenceOptions){prober->failure->precision}, arena,
                             status);
    if (!runs ||
        (prober->runner && !runner_run(prober->runner, subject, arena, &probe.outputs, status)))
        return false;
    probe.right = runs[run];
    probe.is_wrong = probe.outputs && !outputs_agree(&probe.right, &probe.outputs[run]);
    LIST_PUSH(arena, prober->probes, probe);
    return true;
}

/* Each range is where some two mistakes part: a cut at 255, an epsilon, a mean that cancels. */
static void probe_values(Prober *prober) {
    static const Draw draws[] = {{-10, 10, true}, {-10, 10},           {-10, 10, true},
                                 {-1, 1},         {0.5, 2, true},      {-1000, 1000, true},
                                 {-0.003, 0.003}, {-1000, 1000, true}, {300, 302}};
    for (size_t i = 0; i < COUNT_OF(draws); i++) {
        Case probe = case_fork(prober->subject, prober->arena);
        redraw_inputs(&probe, prober->failure->run, draws[i], &prober->seed, prober->arena);
        add_probe(prober, &probe, true);
    }
}

/* Integers of 0 and 1 are mostly flags and indices. */
static void nudge(Tensor *tensor, int step) {
    for (int64_t k = 0; k < tensor_count(tensor); k++) {
        double value = tensor_real(tensor, k);
        if (dtype_in(tensor->dtype, DTYPES_FLOAT))
            tensor_set_real(tensor, k, value * (1 + 0.013 * step * (double)(1 + k % 3)));
        else if (dtype_in(tensor->dtype, DTYPES_INTEGER) && fabs(value) > 1)
            tensor_set_integer(
                tensor, k, (int64_t)(tensor_wide(tensor, k) + (Wide)step * (value < 0 ? -1 : 1)));
    }
}

/* A failure that needs rare values shows only near them. */
static void probe_neighbours(Prober *prober) {
    static const int steps[] = {2, 4, 6, -2};
    for (size_t choice = 0; choice < COUNT_OF(steps); choice++) {
        Case probe = case_fork(prober->subject, prober->arena);
        for (size_t i = 0; i < probe.model.graph.inputs.count; i++) {
            Tensor *input = &case_run(&probe, prober->failure->run)->items[i];
            if (prober->shape_values[probe.model.graph.inputs.items[i]])
                continue;
            *input = tensor_copy(prober->arena, input);
            nudge(input, steps[choice]);
        }
        add_probe(prober, &probe, true);
    }
}

/* A failure that outlasts an option is not about that option. */
static void probe_options(Prober *prober) {
    const size_t most_options = 8;
    NodeOptions options = case_options(prober->subject, prober->arena);
    for (size_t i = 0; i < options.count && i < most_options; i++) {
        Case probe;
        if (!case_without_option(prober->subject, options.items[i], prober->arena, &probe) ||
            graph_node_count(&probe.model.graph) != graph_node_count(&prober->subject->model.graph))
            continue;
        redraw_inputs(&probe, prober->failure->run, usual_draw, &prober->seed, prober->arena);
        add_probe(prober, &probe, false);
    }
}

static void redraw_constant(Prober *prober, Case *probe, ValueId id) {
    Value *value = model_value(&probe->model, id);
    Tensor *own = arena_copy(prober->arena, value->initializer, sizeof *own);
    redraw(own, (Draw){0.5, 3, true}, ++prober->seed, prober->arena);
    value->initializer = own;
}

/* Optimizers go by scalars, so those change one at a time. */
static void probe_constants(Prober *prober) {
    const size_t most_scalars = 6;
    const Model *model = &prober->subject->model;
    Case all = case_fork(prober->subject, prober->arena);
    size_t scalars = 0;
    bool has_weights = false;
    for (ValueId id = 0; id < (ValueId)model->values.count; id++) {
        const Tensor *stored = model_value(model, id)->initializer;
        if (!stored || prober->shape_values[id] ||
            !dtype_in(stored->dtype, DTYPES_FLOAT | DTYPES_BYTE))
            continue;
        if (tensor_count(stored) != 1) {
            redraw_constant(prober, &all, id);
            has_weights = true;
        } else if (scalars++ < most_scalars) {
            Case one = case_fork(prober->subject, prober->arena);
            redraw_constant(prober, &one, id);
            redraw_inputs(&one, prober->failure->run, usual_draw, &prober->seed, prober->arena);
            add_probe(prober, &one, false);
        }
    }
    redraw_inputs(&all, prober->failure->run, usual_draw, &prober->seed, prober->arena);
    if (has_weights)
        add_probe(prober, &all, false);
}

/* Among extents of 1 and 2, a wrong stride picks what some other axis or attribute would.
 * Threefold, what divided an extent still does. */
static void probe_shapes(Prober *prober) {
    static const Lengthening ways[] = {{3, 0}, {1, 1}};
    size_t run = prober->failure->run;
    for (int axis = 0; axis < MAX_RANK; axis++) {
        for (size_t i = 0; i < COUNT_OF(ways); i++) {
            Case probe;
            if (!case_lengthen(prober->subject, run, axis, ways[i], prober->arena, &probe))
                continue;
            redraw_inputs(&probe, run, usual_draw, &prober->seed, prober->arena);
            add_probe(prober, &probe, false);
        }
    }
}

Probes probes_make(const Case *subject, const Judgement *failure, const Runner *runner,
                   Arena *arena) {
    const int64_t most_to_edit = 1 << 14;
    Prober prober = {subject, failure, runner, model_shape_values(&subject->model, arena), arena};
    int64_t elements = case_input_elements(subject);
    LIST_EACH (value, subject->model.values)
        elements += value->initializer ? tensor_count(value->initializer) : 0;
    probe_values(&prober);
    if (runner && elements <= most_to_edit) {
        probe_neighbours(&prober);
        for (int i = 0; i < CONFIRMING_PROBES; i++)
            probe_constants(&prober);
        probe_options(&prober);
        probe_shapes(&prober);
    }
    return prober.probes;
}
