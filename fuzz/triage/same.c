#include "fuzz/triage/same.h"

#include <float.h>
#include <glib.h>
#include <math.h>
#include <string.h>

#include "graph/ops.h"
#include "props/property.h"

bool failure_breaks(const Judgement *failure, const char *property) {
    return failure->property && strcmp(failure->property, property) == 0;
}

static bool lasts_unoptimized(Failing failing, Runner runner, size_t memory_limit) {
    runner.options.unoptimized = true;
    return failure_lasts(failing.subject, failing.judgement, &runner, memory_limit);
}

Cure cure_find(Failing failing, const Runner *runner, size_t memory_limit) {
    if (!runner->traits->optimizes)
        return (Cure){0};
    if (lasts_unoptimized(failing, *runner, memory_limit))
        return (Cure){.fails_unoptimized = true};
    return (Cure){true, .optimizer = find_optimizer(failing.subject, failing.judgement, runner,
                                                    memory_limit)};
}

bool cure_holds(const Cure *cure, Failing failing, const Runner *runner, size_t memory_limit) {
    if (*cure->optimizer.text) {
        Runner without = *runner;
        g_strlcpy(without.options.without, cure->optimizer.text, sizeof without.options.without);
        return !failure_lasts(failing.subject, failing.judgement, &without, memory_limit);
    }
    return (!cure->needs_optimizations && !cure->fails_unoptimized) ||
           lasts_unoptimized(failing, *runner, memory_limit) == cure->fails_unoptimized;
}

/* A failure of the least specific property may come to show a more specific one, as the nodes that
 * hid it go. It still breaks the first. */
bool fails_the_same_way(const Judgement *before, const Judgement *after) {
    if (before->verdict != after->verdict || strcmp(before->site, after->site) != 0)
        return false;
    return before->property == after->property ||
           (before->property == reference_property && after->disagrees);
}

bool fails_alike(const Judgement *before, const Judgement *after) {
    return fails_the_same_way(before, after) ||
           (before->disagrees && after->disagrees && after->verdict == VERDICT_WRONG);
}

/* How far apart an output's levels are: 1, or the scale of the node that made reals of them. It is
 * 0 if the output has none. */
static double level_step(const Case *subject, ValueId output) {
    const Model *model = &subject->model;
    if (!dtype_is_float(model_value(model, output)->dtype))
        return 1;
    double step = 0;
    LIST_EACH (node, model->graph.nodes) {
        bool has_levels = node_output(node, 0) == output && op_has(node->op, TRAIT_QUANTIZED) &&
                          op_operand_named(node->op, "x_scale") == 1;
        const Tensor *scales =
            has_levels ? model_value(model, node_input(node, 1))->initializer : NULL;
        for (int64_t i = 0; scales && i < tensor_count(scales); i++)
            step = fmax(step, fabs(tensor_real(scales, i)));
    }
    return step;
}

bool failure_is_one_level(Failing failing) {
    const double most_levels = 1.5;
    const Judgement *failure = failing.judgement;
    const Graph *graph = &failing.subject->model.graph;
    if (!failure->disagrees || !graph_has(graph, TRAIT_QUANTIZED))
        return false;
    for (size_t i = 0; i < failure->expected[failure->run].count; i++) {
        const Tensor *right = &failure->expected[failure->run].items[i];
        const Tensor *actual = &failure->actual[failure->run].items[i];
        double step = level_step(failing.subject, graph->outputs.items[i]);
        if (!tensor_matches(right, actual))
            return false;
        for (int64_t k = 0; k < tensor_count(right); k++)
            if (!(fabs(tensor_real(right, k) - tensor_real(actual, k)) <= most_levels * step))
                return false;
    }
    return true;
}

static bool expects_finite_values(const Judgement *failure) {
    LIST_EACH (output, failure->expected[failure->run])
        if (tensor_holds_beyond(output, DBL_MAX))
            return false;
    return true;
}

bool crash_has_symbols(const Judgement *failure) {
    return failure->verdict == VERDICT_CRASH && *failure->trace.place &&
           !strstr(failure->trace.place, "+0x");
}

/* In a library without symbols, each type's copy of a function has a place of its own. */
static bool crashes_elsewhere(Failing before, Failing after) {
    const char *one = before.judgement->trace.place;
    const char *other = after.judgement->trace.place;
    return before.judgement->verdict == VERDICT_CRASH && *one && *other &&
           strcmp(one, other) != 0 &&
           (crash_has_symbols(before.judgement) ||
            model_dtypes(&before.subject->model) == model_dtypes(&after.subject->model));
}

bool is_another_matter(Failing before, Failing after, bool is_cut, Arena *arena) {
    if (crashes_elsewhere(before, after))
        return true;
    if (is_cut || !before.judgement->disagrees || !after.judgement->disagrees ||
        after.judgement->witness)
        return false;
    return (expects_finite_values(before.judgement) && !expects_finite_values(after.judgement)) ||
           (failure_is_one_level(after) && !failure_is_one_level(before)) ||
           (case_corner(after.subject, after.judgement, arena) != CORNER_NONE &&
            case_corner(before.subject, before.judgement, arena) == CORNER_NONE);
}

/* A result of the wrong shape, or one that was never written, makes whichever operator reads it
 * fail, each in its own way. Wrong values do not make it crash. */
bool failure_follows_from(const Judgement *earlier, const Judgement *failure) {
    return (earlier->verdict == VERDICT_WRONG || earlier->verdict == VERDICT_UNSTABLE) &&
           (failure_breaks(earlier, "shape-type") || failure_breaks(earlier, "all-written") ||
            failure->property);
}

/* The least specific property stands for all, since versions may show one bug in two ways. Memory
 * that was never written breaks any, where nothing marks it. */
bool failure_is_recorded(const FindingEntry *stored, const Judgement *failure) {
    const char *property = stored->property;
    return verdict_is_finding(failure->verdict) &&
           (!*stored->verdict || strcmp(stored->verdict, verdict_name(failure->verdict)) == 0) &&
           (!*property || !failure->property || failure_breaks(failure, property) ||
            strcmp(property, reference_property) == 0 || failure->property == reference_property ||
            (failure_breaks(failure, "all-written") && strcmp(property, "shape-type") != 0));
}

bool failure_is_told_by_site(const Judgement *failure) {
    return failure->verdict == VERDICT_UNSAFE
               ? strchr(failure->site, ' ') != NULL
               : failure->verdict == VERDICT_REJECTED &&
                     strncmp(failure->site, INTERFACE_SITE, strlen(INTERFACE_SITE)) == 0;
}

bool failure_is_lost_rounding(const Case *subject, const Judgement *failure, Arena *arena) {
    Judgement lax;
    judge_outputs(subject, failure->actual,
                  (ReferenceOptions){failure->precision, .slip = SLIP_LAX_CASTS}, arena, &lax);
    return lax.verdict == VERDICT_PASS;
}
