/* Near variants of a failing case, each for the price of one more build. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "graph/check/case_check.h"
#include "graph/edit/cut.h"
#include "graph/edit/edit.h"
#include "graph/profile.h"
#include "props/explain/corners.h"
#include "props/explain/explain.h"
#include "props/explain/options.h"
#include "props/explain/probes.h"

typedef struct {
    Case subject;
    Runner runner;
    const Judgement *failure;
    Arena *arena;
} Attempt;

static bool switch_optimizations_off(Attempt *attempt) {
    attempt->runner.options.unoptimized = true;
    return attempt->runner.traits->optimizes;
}

static bool is_dynamic(const Case *subject) {
    for (size_t i = 0; i < subject->model.graph.inputs.count; i++) {
        const Declaration *declared =
            model_value(&subject->model, subject->model.graph.inputs.items[i])->declared;
        if (profile_is_informative(subject, i) || declaration_is_dynamic(declared))
            return true;
    }
    return false;
}

static bool fix_shapes(Case *single, Arena *arena) {
    Status ignored;
    LIST_EACH (value, single->model.values)
        value->declared = NULL;
    profile_span_runs(single, arena);
    case_declare(single, arena);
    return case_check(single, arena, &ignored);
}

static bool make_static(Attempt *attempt) {
    if (!is_dynamic(&attempt->subject))
        return false;
    attempt->subject = case_with_one_run(&attempt->subject, attempt->failure->run, attempt->arena);
    return fix_shapes(&attempt->subject, attempt->arena);
}

static bool drop_earlier_runs(Attempt *attempt) {
    attempt->subject = case_with_one_run(&attempt->subject, attempt->failure->run, attempt->arena);
    return attempt->failure->run > 0;
}

/* A row that was right within the batch would pass alone, and that would say nothing. */
static int64_t worst_row(const Attempt *attempt, int64_t batch) {
    const Judgement *failure = attempt->failure;
    const TensorList *actual = &failure->actual[failure->run];
    int64_t worst = batch - 1;
    double greatest = 0;
    for (size_t i = 0; i < actual->count; i++) {
        const Tensor *got = &actual->items[i];
        const Tensor *wanted = &failure->expected[failure->run].items[i];
        if (got->shape.rank == 0 || got->shape.dims[0] != batch ||
            !shape_equal(&got->shape, &wanted->shape))
            continue;
        for (int64_t element = 0; element < tensor_count(got); element++) {
            double gap = fabs(tensor_real(got, element) - tensor_real(wanted, element));
            if (isnan(tensor_real(got, element)) != isnan(tensor_real(wanted, element)))
                gap = INFINITY;
            if (gap > greatest) {
                greatest = gap;
                worst = element / (tensor_count(got) / batch);
            }
        }
    }
    return worst;
}

/* The batch is the first axis of the first input. */
static bool keep_one_row(Attempt *attempt) {
    attempt->subject = case_with_one_run(&attempt->subject, attempt->failure->run, attempt->arena);
    const TensorList *inputs = case_run(&attempt->subject, 0);
    int64_t batch =
        inputs->count > 0 && inputs->items[0].shape.rank > 1 ? inputs->items[0].shape.dims[0] : 0;
    if (batch < 2)
        return false;
    int64_t row = worst_row(attempt, batch);
    LIST_EACH (input, *inputs)
        if (input->shape.rank > 1 && input->shape.dims[0] == batch)
            *input = tensor_slice(attempt->arena, input, 0, row, 1);
    return fix_shapes(&attempt->subject, attempt->arena);
}

static bool expose(Attempt *attempt) {
    size_t before = attempt->subject.model.graph.outputs.count;
    attempt->subject = case_expose(&attempt->subject, attempt->arena);
    return attempt->subject.model.graph.outputs.count > before;
}

static bool use_ordinary_values(Attempt *attempt) {
    Corner corner = case_corner(&attempt->subject, attempt->failure, attempt->arena);
    attempt->subject = case_fork(&attempt->subject, attempt->arena);
    for (size_t run = 0; run < case_run_count(&attempt->subject); run++)
        case_redraw_floats(&attempt->subject, run, -1, 1, attempt->arena);
    return corner > CORNER_EMPTY &&
           case_corner(&attempt->subject, attempt->failure, attempt->arena) == CORNER_NONE;
}

static bool use_one_thread(Attempt *attempt) {
    attempt->runner.options.threads = 1;
    return attempt->runner.traits->threads > 1;
}

static const struct {
    const char *name;
    bool (*make)(Attempt *attempt); /* false if it would be no different, or is not valid */
} variants[VARIANT_COUNT] = {
    [VARIANT_UNOPTIMIZED] = {"optimizations off", switch_optimizations_off},
    [VARIANT_STATIC] = {"static shapes", make_static},
    [VARIANT_RUN_ALONE] = {"no run before it", drop_earlier_runs},
    [VARIANT_BATCH_ONE] = {"batch 1", keep_one_row},
    [VARIANT_EXPOSED] = {"the intermediates exposed", expose},
    [VARIANT_ORDINARY] = {"ordinary values", use_ordinary_values},
    [VARIANT_ONE_THREAD] = {"one thread", use_one_thread},
};

const char *variant_name(Variant variant) {
    return variants[variant].name;
}

Verdict verdict_of(const Case *subject, const Runner *runner, size_t memory_limit) {
    Arena arena = {.limit = memory_limit};
    Judgement judgement;
    judge_plainly(subject, runner, &arena, &judgement);
    arena_free(&arena);
    return judgement.verdict;
}

static void name_optimizer(const Case *subject, const Judgement *failure, Runner runner,
                           size_t memory_limit, Explanation *explanation) {
    BuildOptions *options = &runner.options;
    Phrase name = find_optimizer(subject, failure, &runner, memory_limit);
    snprintf(options->without, sizeof options->without, "%.127s", name.text);
    if (*name.text && verdict_of(subject, &runner, memory_limit) == VERDICT_PASS)
        memcpy(explanation->optimizer, options->without, sizeof explanation->optimizer);
}

static Phrase try_without_options(const Case *subject, const Runner *runner, Arena *arena) {
    const size_t most_options = 8;
    NodeOptions options = case_options(subject, arena);
    NodeSites sites = graph_all_nodes(&subject->model.graph, arena);
    Phrase needs = {""};
    for (size_t i = 0; options.count <= most_options && i < options.count; i++) {
        NodeOption option = options.items[i];
        Phrase words =
            sites.count > 1
                ? phrase("%s's %s", node_op_name(sites.items[option.node].node), option.name)
                : phrase("its %s", option.name);
        Case edited;
        if (!strstr(needs.text, words.text) &&
            case_without_option(subject, option, arena, &edited) &&
            verdict_of(&edited, runner, arena->limit) == VERDICT_PASS)
            needs = phrase("%s%s%s", needs.text, *needs.text ? ", or without " : "", words.text);
    }
    return needs;
}

void try_variants(const Case *subject, const Judgement *failure, const Runner *runner, Arena *arena,
                  Explanation *explanation) {
    /* A variant's pass means nothing unless the case itself fails in this way of judging. */
    if (!verdict_is_finding(verdict_of(subject, runner, arena->limit)))
        return;
    for (Variant variant = 0; variant < VARIANT_COUNT; variant++) {
        Attempt attempt = {*subject, *runner, failure, arena};
        if (!variants[variant].make(&attempt))
            continue;
        Verdict verdict = verdict_of(&attempt.subject, &attempt.runner, arena->limit);
        explanation->passes[variant] = verdict == VERDICT_PASS;
        explanation->fails[variant] = verdict_is_finding(verdict);
    }
    if (explanation->passes[VARIANT_UNOPTIMIZED])
        name_optimizer(subject, failure, *runner, arena->limit, explanation);
    explanation->needs = try_without_options(subject, runner, arena);
}
