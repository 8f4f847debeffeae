#include "props/compare/compare.h"

#include <stdio.h>

#include "props/deviation.h"
#include "props/judge/deep.h"
#include "props/judge/overflow.h"
#include "props/property.h"

/* What the elements of the outputs came to. */
typedef struct {
    bool counts_own_radius; /* of AFTER, which it does not if that was narrowed unasked */
    Judgement *judgement;
    int64_t wrong;
} Differences;

/* In units of both radii; 0 where either is undecided. */
static double excess_of(const Differences *tally, const BallTensor *own, const BallTensor *other,
                        int64_t element) {
    Ball x = own->balls[element];
    Ball y = other->balls[element];
    if (!ball_is_decided(x) || !ball_is_decided(y))
        return 0;
    if (own->integers)
        return own->integers[element] == other->integers[element] ? 0 : INFINITY;
    x.radius += tally->counts_own_radius ? y.radius : 0;
    if (ball_holds(x, y.value))
        return 0;
    double excess = fabs(x.value - y.value) / x.radius;
    return isnan(excess) ? INFINITY : excess;
}

static void compare_output(Differences *tally, SeenValue *seen, const BallTensor *other) {
    Judgement *judgement = tally->judgement;
    const BallTensor *own = seen->expected;
    Phrase run = seen->run > 0 ? phrase("in run %zu, ", seen->run) : phrase("%s", "");
    BallCensus census = ball_tensor_census(own);
    judgement->elements += census.elements;
    if (!shape_equal(&own->shape, &other->shape)) {
        if (tally->wrong++ > 0)
            return;
        *judgement = (Judgement){VERDICT_WRONG, properties[0].name, .disagrees = true,
                                 .excess = INFINITY, .run = seen->run};
        snprintf(judgement->message, sizeof judgement->message, "%s%.200s is %s; expected %s",
                 run.text, seen->name, tensor_type_text(&seen->actual).text,
                 tensor_type_text(&(Tensor){own->dtype, own->shape}).text);
        return;
    }
    int64_t other_tight = ball_tensor_census(other).tight;
    judgement->tight += census.tight < other_tight ? census.tight : other_tight;
    int64_t wrong = 0;
    int64_t worst = 0;
    double greatest = 0;
    for (int64_t i = 0; i < census.elements; i++) {
        judgement->decided += ball_is_decided(own->balls[i]) && ball_is_decided(other->balls[i]);
        double excess = excess_of(tally, own, other, i);
        wrong += excess > 0;
        worst = excess > greatest ? i : worst;
        greatest = fmax(greatest, excess);
    }
    if (wrong == 0 || tally->wrong++ > 0)
        return;
    judgement->verdict = VERDICT_WRONG;
    judgement->property = reference_property;
    judgement->disagrees = true;
    judgement->excess = greatest;
    judgement->run = seen->run;
    snprintf(judgement->message, sizeof judgement->message,
             "%s%s; expected %s (%ld of %ld elements differ)", run.text,
             actual_text(seen, worst).text, expected_text(seen, worst).text, (long)wrong,
             (long)census.elements);
}

static void compare_balls(const ModelPair *pair, Arena *arena, Judgement *judgement) {
    Status *status = ARENA_NEW(arena, Status, 1);
    const Evaluation *own =
        reference_runs(&pair->before, (ReferenceOptions){pair->precision}, arena, status);
    const Evaluation *other =
        own ? reference_runs(&pair->after, (ReferenceOptions){pair_after_precision(pair)}, arena,
                             status)
            : NULL;
    if (!other) {
        if (own)
            blame_after(status);
        judgement_set_failure(judgement, status);
        return;
    }
    Differences tally = {
        pair->precision != PRECISION_FULL || pair_narrowed_type(pair) == DTYPE_NONE, judgement};
    TensorList *actual = evaluated_outputs(&pair->after, other, arena);
    bool has_readings = false;
    const Graph *graph = &pair->before.model.graph;
    for (size_t run = 0; run < case_run_count(&pair->before); run++) {
        has_readings |= own[run].answers + other[run].answers > 0;
        for (size_t i = 0; i < graph->outputs.count; i++) {
            SeenValue seen = {
                run, .name = model_value(&pair->before.model, graph->outputs.items[i])->name,
                .expected = evaluation_value(&own[run], graph->outputs.items[i])};
            Tensor *output = &actual[run].items[i];
            seen.actual = *output = tensor_as_float(output, seen.expected->dtype, arena);
            compare_output(&tally, &seen,
                           evaluation_value(&other[run], pair->after.model.graph.outputs.items[i]));
        }
    }
    judgement->actual = actual;
    judgement->expected = evaluated_outputs(&pair->before, own, arena);
    if (tally.wrong > 0 && has_readings) {
        judgement->verdict = VERDICT_UNDECIDED;
        judgement->property = NULL;
        judgement_add_to_message(judgement, ", under one of several readings of the specification");
    } else if (tally.wrong == 0 && judgement->decided == 0 && judgement->elements > 0) {
        judgement->verdict = VERDICT_UNDECIDED;
        judgement_add_to_message(judgement, "no element can be decided in both models");
    }
}

/* An element that AFTER leaves undecided is given as NaN. */
static TensorList *exact_outputs(const ModelPair *pair, const Scatter *scatters,
                                 bool *has_undecided, Arena *arena) {
    TensorList *outputs = scatters_values(scatters, arena);
    for (size_t run = 0; run < case_run_count(&pair->after); run++) {
        for (size_t i = 0; i < outputs[run].count; i++) {
            Tensor *output = &outputs[run].items[i];
            *output = tensor_as_float(
                output,
                model_value(&pair->before.model, pair->before.model.graph.outputs.items[i])->dtype,
                arena);
            for (int64_t k = tensor_count(output); k-- > 0;) {
                if (ball_is_decided(scatters[run].outputs[i].balls[k]))
                    continue;
                *has_undecided = true;
                if (dtype_is_float(output->dtype))
                    tensor_set_real(output, k, NAN);
            }
        }
    }
    return outputs;
}

static void compare_by_scatter(const ModelPair *pair, const Progress *progress, Arena *arena,
                               Judgement *judgement) {
    Status status;
    Scatter *own = scatters_start(&pair->before, pair->precision, progress, arena, &status);
    const Scatter *other =
        own ? scatters_start(&pair->after, pair_after_precision(pair), progress, arena, &status)
            : NULL;
    if (!other) {
        if (own)
            blame_after(&status);
        judgement_set_failure(judgement, &status);
        return;
    }
    bool has_undecided = false;
    judgement->actual = exact_outputs(pair, other, &has_undecided, arena);
    for (size_t run = 0; run < case_run_count(&pair->before); run++)
        own[run].has_readings |= other[run].has_readings;
    judge_by_scatter(own, NULL, judgement);
    judgement->is_within_whole = false;
    judgement->expected = scatters_values(own, arena);
    if (has_undecided && judgement->verdict == VERDICT_WRONG)
        *judgement = (Judgement){
            VERDICT_UNDECIDED, .elements = judgement->elements, .expected = judgement->expected,
            .actual = judgement->actual,
            .message =
                "the rewritten model's outputs may overflow, are undefined, or hang on a rounding"};
}

static void compare_in_precision(const ModelPair *pair, const Progress *progress, Arena *arena,
                                 Judgement *judgement) {
    bool is_large = case_is_large(&pair->before) || case_is_large(&pair->after);
    *judgement = (Judgement){is_large ? VERDICT_UNDECIDED : VERDICT_PASS};
    if (!is_large)
        compare_balls(pair, arena, judgement);
    bool is_loose = judgement->actual && !judgement->disagrees && judgement_is_loose(judgement);
    if (is_large || is_loose)
        compare_by_scatter(pair, progress, arena, judgement);
}

/* BEFORE may overflow in float16 at just the nodes that AFTER keeps in float32. */
static void compare_at_any_size(const ModelPair *pair, const Progress *progress, Arena *arena,
                                Judgement *judgement) {
    Judgement own;
    compare_in_precision(&(ModelPair){pair->before, pair->after, PRECISION_FP16_ANY_SIZE}, progress,
                         arena, &own);
    own.precision = pair->precision;
    if (own.verdict == VERDICT_WRONG ||
        (own.verdict == VERDICT_PASS && own.tight > judgement->tight))
        *judgement = own;
}

void compare_outputs(const ModelPair *pair, const Progress *progress, Arena *arena,
                     Judgement *judgement) {
    compare_in_precision(pair, progress, arena, judgement);
    judgement->precision = pair->precision;
    if (judgement->actual && judgement->verdict != VERDICT_REJECTED &&
        (judgement->verdict != VERDICT_PASS || judgement->tight < judgement->elements))
        judge_large_overflow(&pair->before, arena, judgement);
    if (pair->precision == PRECISION_FP16 && pair_narrowed_type(pair) == DTYPE_FLOAT16 &&
        judgement->actual && !verdict_is_finding(judgement->verdict) &&
        judgement_is_loose(judgement))
        compare_at_any_size(pair, progress, arena, judgement);
    text_clean(judgement->message);
}

static void describe_layers(const Matching *matching, Comparison *comparison, Arena *arena) {
    Judgement *judgement = &comparison->judgement;
    comparison->layers = matching_layers(matching, arena);
    double error = 0;
    for (size_t i = 0; i < judgement->actual[judgement->run].count; i++)
        error = fmax(error, tensor_difference(&judgement->actual[judgement->run].items[i],
                                              &judgement->expected[judgement->run].items[i]));
    *judgement = (Judgement){VERDICT_UNDECIDED, .elements = judgement->elements};
    judgement_add_to_message(
        judgement,
        phrase("the rewritten model is quantized, and its outputs are off by %.2g%% of their size",
               100 * error)
            .text);
    const char *lead = ". The error jumps at ";
    LIST_EACH (layer, comparison->layers) {
        if (!layer->jumps)
            continue;
        judgement_add_to_message(
            judgement, phrase("%s%.120s (to %.2g%%)", lead, layer->name, 100 * layer->error).text);
        lead = ", ";
    }
}

static void name_the_parting(const Matching *matching, Judgement *judgement) {
    const Model *model = &matching->pair.before.model;
    const Node *node =
        &model->graph.nodes.items[matching->before.observation.producer[matching->parted]];
    Judgement whole = *judgement;
    snprintf(judgement->message, sizeof judgement->message,
             "the models part at %.200s, the result of %.60s: %.700s",
             model_value(model, matching->parted)->name, node_op_name(node), whole.message);
    text_clean(judgement->message);
    judgement_note_node(judgement, node);
}

static bool outputs_are_equal(const ModelPair *pair, const Judgement *judgement) {
    const double few_roundings = 1.0 / 512;
    return outputs_deviation(judgement->actual, judgement->expected, case_run_count(&pair->before),
                             pair->precision) < few_roundings;
}

Comparison compare_models(const ModelPair *pair, const Progress *progress, Arena *arena) {
    Comparison comparison = {0};
    Judgement *judgement = &comparison.judgement;
    compare_outputs(pair, progress, arena, judgement);
    bool has_outputs = judgement->verdict == VERDICT_WRONG || judgement->verdict == VERDICT_PASS ||
                       judgement->verdict == VERDICT_UNDECIDED;
    if (!has_outputs || !judgement->actual ||
        (judgement->verdict == VERDICT_PASS && outputs_are_equal(pair, judgement)))
        return comparison;
    const Matching *matching = matching_make(pair, judgement->run, progress, arena);
    if (matching && pair_is_quantized(pair) && judgement->property != properties[0].name) {
        describe_layers(matching, &comparison, arena);
        return comparison;
    }
    ModelPair *pieces = ARENA_NEW(arena, ModelPair, 1);
    if (matching && matching_cut(matching, arena, pieces))
        compare_outputs(pieces, NULL, arena, &comparison.of_pieces);
    if (comparison.of_pieces.verdict == VERDICT_WRONG) {
        comparison.pieces = pieces;
        int64_t elements = judgement->elements;
        *judgement = comparison.of_pieces;
        judgement->elements = elements;
        judgement->tight = 0;
    }
    if (matching && matching->parted != NO_VALUE && judgement->verdict != VERDICT_PASS)
        name_the_parting(matching, judgement);
    if (judgement->verdict != VERDICT_PASS && pair->precision == PRECISION_FULL &&
        pair_narrowed_type(pair) != DTYPE_NONE)
        judgement_add_to_message(
            judgement,
            phrase(". The rewritten model holds %s; if that is meant, say so with --precision",
                   dtype_name(pair_narrowed_type(pair)))
                .text);
    return comparison;
}
