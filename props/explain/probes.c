#include "props/explain/probes.h"

#include <math.h>

#include "graph/edit/edit.h"
#include "graph/feed/feed.h"
#include "props/explain/options.h"
#include "props/tidy.h"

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
    redraw(own, (Draw){0.5, 3}, ++prober->seed, prober->arena);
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
        if (!stored || prober->shape_values[id] || !dtype_in(stored->dtype, DTYPES_FLOAT))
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

/* Which other tensors' axes grow with one of the first input's, if they are as long. */
typedef enum { WITH_NONE, WITH_SAME_AXIS, WITH_SAME_FROM_END, WITH_LAST_AXES, COMPANIES } Company;

typedef struct {
    const Shape *first;
    int axis;
    Company company;
    bool is_by_one; /* else threefold, so that what divided the extent still does */
} Growth;

static int axis_to_grow(Growth growth, const Shape *shape) {
    int axis = shape == growth.first || growth.company == WITH_SAME_AXIS ? growth.axis
               : growth.company == WITH_SAME_FROM_END
                   ? shape->rank - growth.first->rank + growth.axis
               : growth.company == WITH_LAST_AXES ? shape->rank - 1
                                                  : -1;
    bool fits = axis >= 0 && axis < shape->rank && !shape->parts &&
                shape->dims[axis] == growth.first->dims[growth.axis];
    return fits ? axis : -1;
}

static void grow(Prober *prober, Tensor *tensor, int axis, Growth growth) {
    Tensor old = *tensor;
    tensor->shape.dims[axis] =
        growth.is_by_one ? old.shape.dims[axis] + 1 : 3 * old.shape.dims[axis];
    if (!old.data)
        return;
    *tensor = tensor_new(prober->arena, old.dtype, &tensor->shape);
    for (int64_t i = 0; tensor_count(&old) > 0 && i < tensor_count(tensor); i++)
        tensor_copy_element(tensor, i, &old, i % tensor_count(&old));
    redraw(tensor, usual_draw, ++prober->seed, prober->arena);
}

static bool probe_growth(Prober *prober, Growth growth) {
    const Case *subject = prober->subject;
    Case probe = case_fork(subject, prober->arena);
    Model *model = &probe.model;
    for (size_t i = 0; i < model->graph.inputs.count; i++) {
        int axis = axis_to_grow(growth, &case_run(subject, prober->failure->run)->items[i].shape);
        for (size_t lane = 0; axis >= 0 && !prober->shape_values[model->graph.inputs.items[i]] &&
                              lane < probe.lanes.count;
             lane++)
            grow(prober, case_input(&probe, lane, i), axis, growth);
    }
    for (ValueId id = 0; id < (ValueId)model->values.count; id++) {
        Value *value = model_value(model, id);
        int axis = value->initializer ? axis_to_grow(growth, &value->initializer->shape) : -1;
        if (axis < 0 || prober->shape_values[id])
            continue;
        Tensor *own = arena_copy(prober->arena, value->initializer, sizeof *own);
        grow(prober, own, axis, growth);
        value->initializer = own;
    }
    return tidy_variant(&probe, subject, prober->arena) &&
           graph_node_count(&model->graph) == graph_node_count(&subject->model.graph) &&
           add_probe(prober, &probe, false);
}

/* Among extents of 1 and 2, a wrong stride picks what some other axis or attribute would. */
static void probe_shapes(Prober *prober) {
    const TensorList *inputs = case_run(prober->subject, prober->failure->run);
    const Shape *first = inputs->count > 0 ? &inputs->items[0].shape : &(Shape){0};
    for (int way = 0; way < 2 * first->rank; way++) {
        Growth growth = {first, way / 2, .is_by_one = way % 2};
        while (growth.company < COMPANIES && !probe_growth(prober, growth))
            growth.company++;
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
        probe_constants(&prober);
        probe_options(&prober);
        probe_shapes(&prober);
    }
    return prober.probes;
}
