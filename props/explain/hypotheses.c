/* Looks for what a wrong output equals, by evaluating hypotheses in the reference. */
#include <math.h>
#include <time.h>

#include "graph/check/model_check.h"
#include "graph/edit/edit.h"
#include "graph/feed/feed.h"
#include "graph/ops.h"
#include "props/deviation.h"
#include "props/explain/explain.h"
#include "props/explain/mistakes.h"
#include "props/judge/pieces.h"
#include "props/judge/truncation.h"
#include "props/property.h"

/* A shrunk case has so few values that many hypotheses fit it. Other inputs tell them apart. */
enum { PROBES = 8, MOST_SECONDS = 3 };

typedef struct {
    const TensorList *inputs;
    const TensorList *outputs;
} Evidence;

typedef struct {
    const Case *subject;
    Precision precision;
    Evidence failing;
    LIST(Evidence) probes;
    Evaluation right; /* of the failing run */
    Arena *arena;
    clock_t deadline;
    size_t most_bytes; /* of one hypothesis, which a wrong broadcast could make enormous */
    Phrase best;
    size_t best_score; /* one more than the probes that it fits; 0 for no hypothesis */
} Inquiry;

/* Wide bounds fit anything. A mistake must rule out the right value of most wrong elements, and a
 * lower precision must leave most elements as tight as 16 bits can. */
static bool is_telling(const Inquiry *inquiry, const Evaluation *evaluation) {
    int64_t asked = 0;
    int64_t told = 0;
    const ValueIds *ids = &evaluation->inference.model->graph.outputs;
    for (size_t i = 0; i < ids->count; i++) {
        const BallTensor *guess = evaluation_value(evaluation, ids->items[i]);
        const BallTensor *right =
            evaluation_value(&inquiry->right, inquiry->subject->model.graph.outputs.items[i]);
        if (evaluation->options.lax_casts)
            return true;
        if (evaluation->options.precision != inquiry->precision) {
            BallCensus census = ball_tensor_census(guess);
            asked += census.elements;
            told += precision_kind(evaluation->options.precision) == PRECISION_TF32 ? census.decided
                                                                                    : census.tight;
            continue;
        }
        if (guess->dtype != right->dtype || !shape_equal(&guess->shape, &right->shape))
            return true;
        for (int64_t element = 0; element < shape_count(&guess->shape); element++) {
            if (ball_tensor_holds(right, &inquiry->failing.outputs->items[i], element))
                continue;
            asked++;
            told += guess->integers
                        ? ball_is_decided(guess->balls[element])
                        : !ball_holds(guess->balls[element], right->balls[element].value);
        }
    }
    return 2 * told > asked;
}

static bool fits(const Inquiry *inquiry, const Model *model, ReferenceOptions options,
                 const Evidence *evidence) {
    Arena arena = {.limit = inquiry->most_bytes};
    Evaluation evaluation;
    Status ignored;
    bool fitting =
        reference_evaluate(model, evidence->inputs, options, &arena, &evaluation, &ignored) &&
        outputs_agree(&evaluation, evidence->outputs) &&
        (evidence != &inquiry->failing || is_telling(inquiry, &evaluation));
    arena_free(&arena);
    return fitting;
}

static bool is_settled(const Inquiry *inquiry) {
    return inquiry->best_score > inquiry->probes.count || clock() > inquiry->deadline;
}

static void weigh(Inquiry *inquiry, const Model *model, ReferenceOptions options, Phrase text) {
    if (!fits(inquiry, model, options, &inquiry->failing))
        return;
    size_t score = 1;
    LIST_EACH (probe, inquiry->probes)
        score += fits(inquiry, model, options, probe);
    if (score <= inquiry->best_score)
        return;
    inquiry->best = text;
    inquiry->best_score = score;
}

static Phrase name_among(const Model *model, const NodeSites *sites, const Node *node) {
    LIST_EACH (site, *sites)
        if (site->node != node && site->node->op == node->op)
            return node_label(model, node);
    return phrase("%s", node_op_name(node));
}

static MistakeResult try_mistake(Inquiry *inquiry, Mistake mistake, size_t node, size_t index) {
    Arena arena = {0};
    Case candidate = case_fork(inquiry->subject, &arena);
    Model *model = &candidate.model;
    NodeSites sites = graph_all_nodes(&model->graph, &arena);
    Phrase text;
    MistakeSite at = {model,
                      sites.items[node],
                      &inquiry->right.inference,
                      &arena,
                      name_among(model, &sites, sites.items[node].node),
                      &text};
    MistakeResult result =
        op_has(at.site.node->op, TRAIT_LITERAL) ? NO_MORE_MISTAKES : mistake(&at, index);
    Status ignored;
    if (result == MISTAKE_MADE && model_check(model, &ignored))
        weigh(inquiry, model, (ReferenceOptions){inquiry->precision}, text);
    arena_free(&arena);
    return result;
}

static void try_mistakes(Inquiry *inquiry) {
    size_t nodes = graph_all_nodes(&inquiry->subject->model.graph, inquiry->arena).count;
    for (size_t kind = 0; kind < mistake_count; kind++)
        for (size_t node = nodes; node-- > 0;)
            for (size_t index = 0;
                 !is_settled(inquiry) &&
                 try_mistake(inquiry, mistakes[kind], node, index) != NO_MORE_MISTAKES;)
                index++;
}

/* Garbage where zeros belong is within any rounding, so the error must be small as well. */
static void try_lower_precisions(Inquiry *inquiry, const Judgement *failure) {
    static const Precision lower[] = {PRECISION_TF32, PRECISION_FP16, PRECISION_BF16,
                                      PRECISION_FP16_SUMS};
    if (!(outputs_deviation(inquiry->failing.outputs, &failure->expected[failure->run], 1,
                            PRECISION_BF16) < 1))
        return;
    for (size_t i = 0; i < COUNT_OF(lower) && inquiry->best_score == 0; i++)
        weigh(inquiry, &inquiry->subject->model, (ReferenceOptions){lower[i]},
              phrase("the right result within the rounding of --precision %s",
                     precision_name(lower[i])));
}

/* The factor, if an output of several values is the right one times one number; else 1. */
static double common_factor(const BallTensor *expected, const Tensor *actual) {
    const int64_t fewest_values = 4;
    if (!dtype_is_float(expected->dtype) || expected->dtype != actual->dtype ||
        !shape_equal(&expected->shape, &actual->shape))
        return 1;
    double products = 0;
    double squares = 0;
    int64_t values = 0;
    for (int64_t i = 0; i < tensor_count(actual); i++) {
        double value = expected->balls[i].value;
        products += value * tensor_real(actual, i);
        squares += value * value;
        values += value != 0 && (i == 0 || value != expected->balls[i - 1].value);
    }
    double factor = products / squares;
    const double rounding = 4 * dtype_info(actual->dtype)->unit_roundoff;
    for (int64_t i = 0; i < tensor_count(actual); i++) {
        Ball ball = expected->balls[i];
        if (!(fabs(tensor_real(actual, i) / factor - ball.value) <=
              2 * ball.radius + rounding * fabs(ball.value)))
            return 1;
    }
    return values >= fewest_values ? factor : 1;
}

/* These need no other model. */
static Phrase compare_outputs(const Inquiry *inquiry, const Judgement *failure) {
    const TensorList *outputs = inquiry->failing.outputs;
    for (size_t i = 0; i < outputs->count; i++) {
        const BallTensor *expected =
            evaluation_value(&inquiry->right, inquiry->subject->model.graph.outputs.items[i]);
        if (tensor_agrees(expected, &outputs->items[i]))
            continue;
        for (size_t run = failure->run; run-- > 0;)
            if (tensor_identical(&failure->actual[run].items[i], &outputs->items[i]))
                return phrase("the output of the earlier run %zu", run);
        if (tensor_is_truncated(expected, &outputs->items[i]))
            return phrase("the right result rounded toward zero, not to nearest");
        double factor = common_factor(expected, &outputs->items[i]);
        return factor == 1 ? phrase("%s", "") : phrase("the right result times %.5g", factor);
    }
    return phrase("%s", "");
}

/* The case again, with other values in the failing run. */
static void add_probe(Inquiry *inquiry, size_t run, const Runner *runner, uint64_t number) {
    const double spread = 10;
    Arena *arena = inquiry->arena;
    Case probe = case_fork(inquiry->subject, arena);
    const bool *shape_values = model_shape_values(&probe.model, arena);
    TensorList *inputs = case_run(&probe, run);
    for (size_t i = 0; i < inputs->count; i++) {
        Tensor *input = &inputs->items[i];
        if (input->dtype != DTYPE_BOOL && !shape_values[probe.model.graph.inputs.items[i]])
            *input = tensor_random(arena, input->dtype, &input->shape,
                                   dtype_in(input->dtype, DTYPES_UNSIGNED) ? 0 : -spread, spread,
                                   number + PROBES * i);
    }
    Status ignored;
    TensorList *outputs;
    if (reference_runs(&probe, (ReferenceOptions){0}, arena, &ignored) &&
        runner_run(runner, &probe, arena, &outputs, &ignored))
        LIST_PUSH(arena, inquiry->probes, ((Evidence){inputs, &outputs[run]}));
}

/* A wrong extent or stride picks other elements. Of a few, some other node picks the same. */
static bool is_too_small_to_tell(const TensorList *outputs) {
    const int64_t fewest_elements = 16;
    int64_t elements = 0;
    LIST_EACH (output, *outputs)
        elements += tensor_count(output);
    return elements < fewest_elements;
}

Phrase find_equal(const Case *subject, const Judgement *failure, const Runner *runner,
                  bool needs_dynamic_shapes, Arena *arena) {
    if (failure->verdict == VERDICT_UNSTABLE)
        return phrase("a variance computed as E[x²] - E[x]², within its cancellation");
    Inquiry inquiry = {subject,
                       failure->precision,
                       {case_run(subject, failure->run), &failure->actual[failure->run]},
                       .arena = arena,
                       .deadline = clock() + MOST_SECONDS * CLOCKS_PER_SEC};
    Status ignored;
    if (!reference_evaluate(&subject->model, inquiry.failing.inputs,
                            (ReferenceOptions){failure->precision}, arena, &inquiry.right,
                            &ignored) ||
        outputs_agree(&inquiry.right, inquiry.failing.outputs))
        return inquiry.best;
    inquiry.most_bytes = 4 * arena->used + (1 << 20);
    if (arena->limit > 0 && inquiry.most_bytes > arena->limit)
        inquiry.most_bytes = arena->limit;
    for (uint64_t number = 0; runner && number < PROBES; number++)
        add_probe(&inquiry, failure->run, runner, number);
    weigh(&inquiry, &subject->model, (ReferenceOptions){failure->precision, .lax_casts = true},
          phrase("the graph with a Cast to 16 bits not rounding"));
    if (!needs_dynamic_shapes || !is_too_small_to_tell(inquiry.failing.outputs))
        try_mistakes(&inquiry);
    /* One that a quarter of the probes refute fitted by chance. */
    if (4 * inquiry.best_score > 3 * (inquiry.probes.count + 1))
        return inquiry.best;
    inquiry.best_score = 0;
    inquiry.best = compare_outputs(&inquiry, failure);
    if (!*inquiry.best.text)
        try_lower_precisions(&inquiry, failure);
    return inquiry.best;
}
