/* Looks for what a wrong output equals. A hypothesis must fit the failure, and then every probe. */
#include <math.h>
#include <string.h>
#include <time.h>

#include "graph/check/model_check.h"
#include "graph/edit/cut.h"
#include "graph/edit/edit.h"
#include "graph/ops.h"
#include "props/deviation.h"
#include "props/explain/distortions.h"
#include "props/explain/explain.h"
#include "props/explain/mistakes.h"
#include "props/tidy.h"

enum { MOST_SECONDS = 3 };

/* The model with a mistake in one node, or evaluated in another way. */
typedef struct {
    ReferenceOptions options;
    const MistakeKind *mistake; /* or NULL */
    size_t node;
    size_t index;
    Equal equal;
} Hypothesis;

typedef struct {
    const Judgement *failure;
    const Runner *runner;
    Arena *arena;
    Probe failing;
    Probes probes;
    bool has_probes; /* they are made when the first hypothesis fits the failure */
    clock_t deadline;
    size_t most_bytes; /* of one hypothesis, which a wrong broadcast could make enormous */
    Hypothesis best;   /* with an empty text until one survives */
    bool has_rival;    /* another fits as well, and no target can be asked which is right */
} Inquiry;

static const Probes *probes_of(Inquiry *inquiry) {
    if (!inquiry->has_probes)
        inquiry->probes = probes_make(inquiry->failing.subject, inquiry->failure, inquiry->runner,
                                      inquiry->arena);
    inquiry->has_probes = true;
    return &inquiry->probes;
}

static Phrase name_among(const Model *model, const NodeSites *sites, const Node *node) {
    LIST_EACH (site, *sites)
        if (site->node != node && site->node->op == node->op)
            return node_label(model, node);
    return phrase("%s", node_op_name(node));
}

/* Gives the probe's model as the hypothesis has it. `equal` gets what the mistake is there. */
static MistakeResult apply(const Hypothesis *hypothesis, const Probe *probe, Arena *arena,
                           const Model **edited, Equal *equal) {
    *edited = &probe->subject->model;
    if (!hypothesis->mistake)
        return MISTAKE_MADE;
    Case fork = case_fork(probe->subject, arena);
    Model *model = arena_copy(arena, &fork.model, sizeof *model);
    NodeSites sites = graph_all_nodes(&model->graph, arena);
    if (hypothesis->node >= sites.count ||
        op_has(sites.items[hypothesis->node].node->op, TRAIT_LITERAL))
        return NO_MORE_MISTAKES;
    NodeSite site = sites.items[hypothesis->node];
    Phrase option = {""};
    MistakeSite at = {
        model,        site,   &probe->right.inference, arena, name_among(model, &sites, site.node),
        &equal->text, &option};
    MistakeResult result = hypothesis->mistake->make(&at, hypothesis->index);
    snprintf(equal->option, sizeof equal->option, "%.47s", option.text);
    Status ignored;
    *edited = model;
    return result == MISTAKE_MADE && !model_check(model, &ignored) ? MISTAKE_NOT_APPLICABLE
                                                                   : result;
}

static bool evaluate(const Inquiry *inquiry, const Hypothesis *hypothesis, const Probe *probe,
                     Arena *arena, Evaluation *evaluation) {
    const Model *model;
    return apply(hypothesis, probe, arena, &model, &(Equal){0}) == MISTAKE_MADE &&
           reference_evaluate(model, case_run(probe->subject, inquiry->failure->run),
                              hypothesis->options, arena, evaluation, ARENA_NEW(arena, Status, 1));
}

static bool only_widens(const Inquiry *inquiry, const Hypothesis *hypothesis) {
    return hypothesis->options.slip == SLIP_LAX_CASTS || hypothesis->options.one_pass_variance ||
           hypothesis->options.precision != inquiry->failure->precision;
}

/* Wide bounds fit anything. A mistake must rule out the right value of most wrong elements. */
static bool is_telling(const Inquiry *inquiry, const Probe *probe, const Evaluation *evaluation) {
    int64_t asked = 0;
    int64_t told = 0;
    const ValueIds *ids = &evaluation->inference.model->graph.outputs;
    for (size_t i = 0; i < ids->count; i++) {
        const BallTensor *guess = evaluation_value(evaluation, ids->items[i]);
        const BallTensor *right =
            evaluation_value(&probe->right, probe->subject->model.graph.outputs.items[i]);
        if (guess->dtype != right->dtype || !shape_equal(&guess->shape, &right->shape))
            return shape_count(&guess->shape) > 0;
        for (int64_t element = 0; element < shape_count(&guess->shape); element++) {
            if (ball_tensor_holds(right, &probe->outputs[inquiry->failure->run].items[i], element))
                continue;
            asked++;
            told += guess->integers
                        ? ball_is_decided(guess->balls[element])
                        : !ball_holds(guess->balls[element], right->balls[element].value);
        }
    }
    return 2 * told > asked;
}

typedef enum { REFUTED, UNTOLD, CONFIRMED } Outcome;

static Outcome test(const Inquiry *inquiry, const Hypothesis *hypothesis, const Probe *probe) {
    Arena arena = {.limit = inquiry->most_bytes};
    Evaluation evaluation;
    bool fits = evaluate(inquiry, hypothesis, probe, &arena, &evaluation) &&
                outputs_agree(&evaluation, &probe->outputs[inquiry->failure->run]);
    Outcome outcome = !fits ? (probe->is_wrong || probe->has_same_model ? REFUTED : UNTOLD)
                      : probe->is_wrong && (only_widens(inquiry, hypothesis) ||
                                            is_telling(inquiry, probe, &evaluation))
                          ? CONFIRMED
                          : UNTOLD;
    arena_free(&arena);
    return outcome;
}

/* A probe may meet a second bug. The target then still gives the same for the model with the
 * mistake as without it. */
static bool makes_no_difference(const Inquiry *inquiry, const Hypothesis *hypothesis,
                                const Probe *probe) {
    Arena arena = {.limit = inquiry->arena->limit};
    size_t run = inquiry->failure->run;
    const Model *model;
    Case mistaken = case_fork(probe->subject, &arena);
    TensorList *outputs;
    Status ignored;
    bool is_same = hypothesis->mistake && hypothesis->mistake->is_oversight && probe->is_wrong &&
                   apply(hypothesis, probe, &arena, &model, &(Equal){0}) == MISTAKE_MADE;
    if (is_same)
        mistaken.model = *model;
    is_same = is_same && tidy_variant(&mistaken, probe->subject, &arena) &&
              runner_run(inquiry->runner, &mistaken, &arena, &outputs, &ignored) &&
              tensor_lists_identical(&outputs[run], &probe->outputs[run]);
    arena_free(&arena);
    return is_same;
}

/* An output that the inputs do not change, such as all zeros, fits many a rewired graph. */
static bool brings_news(const Inquiry *inquiry, const Probe *probe, const Probe *last) {
    size_t run = inquiry->failure->run;
    bool has_values = false;
    LIST_EACH (output, probe->outputs[run])
        for (int64_t i = 0; !has_values && i < tensor_count(output); i++)
            has_values = tensor_real(output, i) != 0;
    return has_values && !tensor_lists_identical(&probe->outputs[run], &last->outputs[run]);
}

static bool survives_probes(Inquiry *inquiry, const Hypothesis *hypothesis) {
    int confirmed = 0;
    const Probes *probes = probes_of(inquiry);
    const Probe *last = &inquiry->failing;
    bool rewires = hypothesis->mistake && !*hypothesis->equal.option;
    LIST_EACH (probe, *probes) {
        Outcome outcome = test(inquiry, hypothesis, probe);
        if (outcome == REFUTED && !makes_no_difference(inquiry, hypothesis, probe))
            return false;
        if (outcome == CONFIRMED && (!rewires || brings_news(inquiry, probe, last))) {
            confirmed++;
            last = probe;
        }
    }
    return confirmed >= CONFIRMING_PROBES;
}

/* Whether two hypotheses part on some input. */
static bool are_rivals(Inquiry *inquiry, const Hypothesis *one, const Hypothesis *other) {
    bool differ = false;
    const Probes *probes = probes_of(inquiry);
    LIST_EACH (probe, *probes) {
        Arena arena = {.limit = 2 * inquiry->most_bytes};
        Evaluation first;
        Evaluation second;
        if (!differ && evaluate(inquiry, one, probe, &arena, &first) &&
            evaluate(inquiry, other, probe, &arena, &second)) {
            const ValueIds *ids = &first.inference.model->graph.outputs;
            TensorList values = {0};
            bool is_decided = true;
            LIST_EACH (id, *ids) {
                BallCensus census = ball_tensor_census(evaluation_value(&first, *id));
                is_decided &= census.decided == census.elements;
                LIST_PUSH(&arena, values,
                          ball_tensor_values(&arena, evaluation_value(&first, *id)));
            }
            differ = is_decided && !outputs_agree(&second, &values);
        }
        arena_free(&arena);
    }
    return differ;
}

static bool is_settled(const Inquiry *inquiry) {
    return (inquiry->runner ? *inquiry->best.equal.text.text : inquiry->has_rival) ||
           clock() > inquiry->deadline;
}

static void weigh(Inquiry *inquiry, const Hypothesis *hypothesis) {
    if (is_settled(inquiry) || test(inquiry, hypothesis, &inquiry->failing) != CONFIRMED)
        return;
    if (*inquiry->best.equal.text.text)
        inquiry->has_rival = are_rivals(inquiry, &inquiry->best, hypothesis);
    else if (!inquiry->runner || survives_probes(inquiry, hypothesis))
        inquiry->best = *hypothesis;
}

static void weigh_options(Inquiry *inquiry, ReferenceOptions options, const char *text) {
    Phrase words = phrase("%s", text);
    weigh(inquiry, &(Hypothesis){options, .equal = {words, words, .is_of_arithmetic = true}});
}

static MistakeResult try_mistake(Inquiry *inquiry, Hypothesis hypothesis, const Node *node) {
    Arena arena = {0};
    const Model *model;
    MistakeResult result = apply(&hypothesis, &inquiry->failing, &arena, &model, &hypothesis.equal);
    arena_free(&arena);
    hypothesis.equal.op = node->op;
    hypothesis.equal.kind = phrase("%s in %s %s", hypothesis.mistake->name, node_op_name(node),
                                   hypothesis.equal.option);
    if (result == MISTAKE_MADE)
        weigh(inquiry, &hypothesis);
    return result;
}

static void try_mistakes(Inquiry *inquiry) {
    NodeSites sites = graph_all_nodes(&inquiry->failing.subject->model.graph, inquiry->arena);
    Hypothesis next = {{inquiry->failure->precision}};
    for (const MistakeKind *kind = mistakes; kind < mistakes + mistake_count; kind++) {
        next.mistake = kind;
        for (next.node = sites.count; next.node-- > 0;)
            for (next.index = 0;
                 !is_settled(inquiry) &&
                 try_mistake(inquiry, next, sites.items[next.node].node) != NO_MORE_MISTAKES;)
                next.index++;
    }
}

/* What all of a probe's wrong outputs are, or an empty phrase. */
static Phrase describe(const Inquiry *inquiry, const Probe *probe,
                       Phrase (*describe_output)(const WrongOutput *output)) {
    size_t run = inquiry->failure->run;
    Phrase text = {""};
    for (size_t i = 0; i < probe->outputs[run].count; i++) {
        WrongOutput output = {
            probe, run, i,
            evaluation_value(&probe->right, probe->subject->model.graph.outputs.items[i]),
            &probe->outputs[run].items[i]};
        if (tensor_agrees(output.expected, output.actual))
            continue;
        Phrase own = describe_output(&output);
        if (!*own.text || (*text.text && strcmp(own.text, text.text) != 0))
            return (Phrase){""};
        text = own;
    }
    return text;
}

/* About how many different values the outputs have, leaving out those that any mistake gives. */
static size_t count_telling_values(const Inquiry *inquiry, bool only_wrong) {
    const Probe *failing = &inquiry->failing;
    const TensorList *outputs = &failing->outputs[inquiry->failure->run];
    size_t count = 0;
    double last = 0;
    for (size_t i = 0; i < outputs->count; i++) {
        const Tensor *actual = &outputs->items[i];
        const BallTensor *right =
            evaluation_value(&failing->right, failing->subject->model.graph.outputs.items[i]);
        bool has_form = ball_tensor_matches(right, actual);
        for (int64_t k = 0; k < tensor_count(actual); k++) {
            double value = tensor_real(actual, k);
            if (!isfinite(value) || value == 0 || fabs(value) == 1 || value == last ||
                (only_wrong && has_form && ball_tensor_holds(right, actual, k)))
                continue;
            count++;
            last = value;
        }
    }
    return count;
}

static Equal try_distortions(Inquiry *inquiry) {
    const size_t enough_without_target = 8;
    for (const Distortion *next = distortions; next < distortions + distortion_count; next++) {
        Phrase text = describe(inquiry, &inquiry->failing, next->describe);
        if (!*text.text)
            continue;
        int confirmed = 0;
        bool is_refuted = false;
        const Probes *probes = inquiry->runner ? probes_of(inquiry) : &(Probes){0};
        LIST_EACH (probe, *probes) {
            if (!probe->is_wrong)
                continue;
            bool is_same = strcmp(describe(inquiry, probe, next->describe).text, text.text) == 0;
            confirmed += is_same;
            is_refuted |= !is_same;
        }
        bool is_confirmed = inquiry->runner
                                ? confirmed >= CONFIRMING_PROBES
                                : count_telling_values(inquiry, false) >= enough_without_target;
        if (!is_refuted && (is_confirmed || !next->fits_by_chance))
            return (Equal){text, phrase("%s", next->kind), .is_of_arithmetic = *next->kind};
    }
    return (Equal){0};
}

static Tensor rounded_to(const Tensor *tensor, DType narrow, Arena *arena) {
    Tensor rounded = tensor_copy(arena, tensor);
    for (int64_t i = 0; tensor->dtype == DTYPE_FLOAT32 && i < tensor_count(tensor); i++)
        tensor_set_real(&rounded, i, dtype_round(narrow, tensor_real(tensor, i)));
    return rounded;
}

/* Any small error is within the rounding of a narrow type. What computes in one gives only its
 * values, or is blind to the bits of its inputs that the type lacks. */
static bool shows_rounding_to(Inquiry *inquiry, DType narrow) {
    Arena *arena = inquiry->arena;
    size_t run = inquiry->failure->run;
    const Probes *probes = inquiry->runner ? probes_of(inquiry) : &(Probes){0};
    const Probe *probe = probes->count > 0 ? probes->items : &inquiry->failing;
    bool is_narrow = true;
    LIST_EACH (output, probe->outputs[run]) {
        Tensor rounded = rounded_to(output, narrow, arena);
        is_narrow &= output->dtype == DTYPE_FLOAT32 && tensor_identical(output, &rounded);
    }
    if (is_narrow || probe == &inquiry->failing)
        return is_narrow;
    Case coarse = case_fork(probe->subject, arena);
    bool has_changed = false;
    LIST_EACH (input, *case_run(&coarse, run)) {
        Tensor rounded = rounded_to(input, narrow, arena);
        has_changed |= !tensor_identical(input, &rounded);
        *input = rounded;
    }
    TensorList *outputs;
    Status ignored;
    return has_changed && runner_run(inquiry->runner, &coarse, arena, &outputs, &ignored) &&
           tensor_lists_identical(&outputs[run], &probe->outputs[run]);
}

static void weigh_precision(Inquiry *inquiry, Precision precision) {
    weigh_options(
        inquiry, (ReferenceOptions){precision},
        phrase("the right result within the rounding of --precision %s", precision_name(precision))
            .text);
}

/* Garbage where zeros belong is within any rounding, so the error must be small as well. TF32 has
 * the digits of float16. */
static void try_lower_precisions(Inquiry *inquiry) {
    const Judgement *failure = inquiry->failure;
    /* What rounds by itself is blind to low bits too. */
    if (graph_has(&inquiry->failing.subject->model.graph, TRAIT_STEPS | TRAIT_QUANTIZED) ||
        !(outputs_deviation(&failure->actual[failure->run], &failure->expected[failure->run], 1,
                            PRECISION_BF16) < 1))
        return;
    if (model_dtypes(&inquiry->failing.subject->model) & DTYPES_HALF) {
        if (inquiry->runner)
            weigh_precision(inquiry, PRECISION_FP16_SUMS);
    } else if (shows_rounding_to(inquiry, DTYPE_BFLOAT16)) {
        weigh_precision(inquiry, PRECISION_BF16);
    } else if (shows_rounding_to(inquiry, DTYPE_FLOAT16)) {
        weigh_precision(inquiry, PRECISION_TF32);
        if (!*inquiry->best.equal.text.text)
            weigh_precision(inquiry, PRECISION_FP16);
    }
}

static Equal inquire(Inquiry *inquiry) {
    Precision precision = inquiry->failure->precision;
    const Equal *best = &inquiry->best.equal;
    Phrase reshaping = describe(inquiry, &inquiry->failing, describe_reshaping);
    if (*reshaping.text)
        return (Equal){reshaping};
    if (!inquiry->runner && count_telling_values(inquiry, true) == 0)
        return *best;
    weigh_options(inquiry, (ReferenceOptions){precision, .slip = SLIP_LAX_CASTS}, LOST_ROUNDING);
    if (*best->text.text)
        return *best;
    if (inquiry->failing.right.has_variance) {
        weigh_options(inquiry, (ReferenceOptions){precision, .slip = SLIP_UNBIASED_VARIANCE},
                      "a variance that is divided by n - 1");
        weigh_options(inquiry, (ReferenceOptions){precision, .slip = SLIP_EPSILON_OUTSIDE},
                      "a norm with its epsilon added outside the root");
    }
    try_mistakes(inquiry);
    if (*best->text.text)
        return inquiry->has_rival ? (Equal){0} : *best;
    Equal distortion = try_distortions(inquiry);
    if (*distortion.text.text)
        return distortion;
    inquiry->deadline = clock() + MOST_SECONDS * CLOCKS_PER_SEC;
    if (inquiry->failure->verdict == VERDICT_UNSTABLE)
        weigh_options(inquiry, (ReferenceOptions){precision, .one_pass_variance = true},
                      CANCELLATION);
    else
        try_lower_precisions(inquiry);
    return *best;
}

Equal find_equal(const Case *subject, const Judgement *failure, const Runner *runner,
                 Arena *arena) {
    const size_t room_to_grow = 16;
    Inquiry inquiry = {
        failure,
        runner,
        arena,
        {subject, .outputs = failure->actual, .is_wrong = true, .has_same_model = true},
        .deadline = clock() + MOST_SECONDS * CLOCKS_PER_SEC};
    size_t used = arena->used;
    if (!reference_evaluate(&subject->model, case_run(subject, failure->run),
                            (ReferenceOptions){failure->precision}, arena, &inquiry.failing.right,
                            ARENA_NEW(arena, Status, 1)) ||
        outputs_agree(&inquiry.failing.right, &failure->actual[failure->run]))
        return (Equal){0};
    inquiry.most_bytes = room_to_grow * (arena->used - used) + (1 << 20);
    if (arena->limit > 0 && inquiry.most_bytes > arena->limit)
        inquiry.most_bytes = arena->limit;
    return inquire(&inquiry);
}
