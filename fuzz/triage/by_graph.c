#include "fuzz/triage/by_graph.h"

#include <string.h>

#include "graph/ops.h"

/* As a set, since a pattern may hold an operator once or twice. */
static void add_operators(Cause *cause, const NodePlaces *core) {
    Strings names = {0};
    LIST_EACH (place, *core) {
        const Node *node = inquest_node(&cause->inquest, *place);
        if (!strings_contain(&names, node_op_name(node)))
            LIST_PUSH(cause->inquest.arena, names, node_op_name(node));
    }
    LIST_SORT(names, compare_names);
    LIST_EACH (name, names)
        add_subject(cause, *name);
}

/* Shrinking ends at float32 where it can, and a runtime has other code for each family of types.
 * But levels are of any type, and a shape is the same in all. */
static void add_type(Cause *cause, const NodePlaces *core) {
    const Model *model = &cause->inquest.subject.model;
    const Node *node = core->count > 0 ? inquest_node(&cause->inquest, core->items[0]) : NULL;
    if (!node || node->op == OP_UNKNOWN || node->inputs.count == 0 ||
        op_has(node->op, TRAITS_CONTROL))
        return;
    DType dtype = node_data_dtype(model, node);
    if (dtype == DTYPE_FLOAT32 || !dtype_in(dtype, DTYPES_ALL))
        return;
    add_setting(cause, "in", dtype_name(dtype));
    if (!op_has(node->op, TRAIT_QUANTIZED) && !failure_breaks(cause->inquest.failure, "shape-type"))
        add_evidence(cause, dtype_in(dtype, DTYPES_INTEGER) ? "integers"
                            : dtype_in(dtype, DTYPES_HALF)  ? "16 bits"
                                                            : dtype_name(dtype));
}

/* A failure that no shrinking brings below a warp's width needs a tile's or a vector's edge. It
 * cannot make blocks smaller, though. */
static bool needs_size(const Case *subject, const Node *node) {
    const int64_t large = node_attribute(node, "block_size") ? 256 : 32;
    for (size_t run = 0; run < case_run_count(subject); run++)
        LIST_EACH (input, *case_run(subject, run))
            if (tensor_count(input) >= large)
                return true;
    return false;
}

/* How large a value must be to show an error is a matter of chance, so that is no evidence. */
static void add_corner(Cause *cause) {
    Corner corner = cause->finding->corner;
    if (corner == CORNER_EMPTY || corner == CORNER_NOT_FINITE)
        add_evidence(cause, corner_name(corner));
}

static void add_runs(Cause *cause) {
    const Explanation *explanation = &cause->finding->explanation;
    if (explanation->passes[VARIANT_ONE_THREAD])
        add_condition(cause, "on", "several threads");
    else if (explanation->passes[VARIANT_RUN_ALONE])
        add_condition(cause, "after", "an earlier run");
    else if (explanation->passes[VARIANT_STATIC])
        add_condition(cause, "with", "dynamic shapes");
}

static const char *symptom_of(const Cause *cause) {
    const Judgement *failure = cause->inquest.failure;
    for (size_t i = 0; failure->disagrees && i < failure->actual[failure->run].count; i++)
        if (shape_is_absent(&failure->actual[failure->run].items[i].shape))
            return "a missing output";
    return !failure->property ? failure->site
           : !failure->disagrees || failure_breaks(failure, "shape-type") ||
                   failure_breaks(failure, "all-written")
               ? failure->property
           : failure_is_one_level((Failing){&cause->inquest.subject, failure}) ? "one level"
                                                                               : "";
}

static void add_operator_or_family(Cause *cause, size_t place, bool is_shared) {
    const Node *node = inquest_node(&cause->inquest, place);
    add_subject(cause, is_shared ? op_schema(op_family(node->op))->name : node_op_name(node));
}

static bool is_within_half_sums(const Inquest *inquest, const NodePlaces *core) {
    const Judgement *failure = inquest->failure;
    Judgement lax = {VERDICT_WRONG};
    if (failure->disagrees && !failure->is_within_whole && core->count == 1 &&
        dtype_in(node_data_dtype(&inquest->subject.model, inquest_node(inquest, core->items[0])),
                 DTYPES_HALF))
        judge_outputs(&inquest->subject, failure->actual, (ReferenceOptions){PRECISION_FP16_SUMS},
                      inquest->arena, &lax);
    return lax.verdict == VERDICT_PASS &&
           !is_of_large_family(inquest_node(inquest, core->items[0])->op);
}

/* Near the end of their range, integers that went through floats saturate or wrap. */
static bool is_of_huge_integers(const Cause *cause, const NodePlaces *core) {
    const Inquest *inquest = &cause->inquest;
    return cause->finding->corner == CORNER_HUGE && core->count == 1 &&
           inquest->failure->disagrees && !failure_breaks(inquest->failure, "shape-type") &&
           dtype_in(node_data_dtype(&inquest->subject.model, inquest_node(inquest, core->items[0])),
                    DTYPES_INTEGER);
}

/* Arithmetic that is done wrongly is so in every mode and type, and the operators of a small family
 * share theirs. An error that only just shows may leave too few probes wrong to confirm what it is,
 * so the bounds that hold it count too. Returns false for any other failure. */
static bool name_arithmetic(Cause *cause, const NodePlaces *core) {
    const Inquest *inquest = &cause->inquest;
    const Equal *equal = &cause->finding->explanation.equal;
    const char *kind = equal->kind.text;
    if (strcmp(kind, TRUNCATION) == 0) {
        add_subject(cause, "rounding");
        return true;
    }
    bool is_cancelling = inquest->failure->verdict == VERDICT_UNSTABLE &&
                         (!*kind || strcmp(kind, CANCELLATION) == 0);
    if (is_cancelling)
        kind = CANCELLATION;
    else if (!inquest->subject.model.has_foreign_ops && is_within_half_sums(inquest, core))
        kind = "sums in 16 bits";
    else if (!*kind && is_of_huge_integers(cause, core))
        kind = THROUGH_FLOATS;
    else if (!equal->is_of_arithmetic)
        return false;
    add_evidence(cause, kind);
    if (core->count == 1 && !is_cancelling &&
        !is_of_large_family(inquest_node(inquest, core->items[0])->op))
        add_operator_or_family(cause, core->items[0], true);
    else
        add_operators(cause, core);
    return true;
}

/* Returns whether the features are all that there is to say, whichever operator has them. */
static bool add_features(Cause *cause, size_t place) {
    Inquest *inquest = &cause->inquest;
    Inference inference;
    Status ignored;
    Phrase features;
    if (!case_infer(&inquest->subject, FIRST_RUN_LANE + inquest->failure->run, inquest->arena,
                    &inference, &ignored) ||
        !node_features(&inference, inquest_node(inquest, place), &features))
        return false;
    add_evidence(cause, features.text);
    if (!inquest->runner || !inquest->runner->traits->has_one_attention)
        return false;
    add_subject(cause, "attention");
    cause->options = features;
    return true;
}

/* One bug of an option may give a wrong shape here and a wrong value there, at any size. NaN may
 * lie in any input, and shows under any option that lets it through. So does the garbage that is
 * left where an empty sum is skipped. */
static void name_node(Cause *cause, const NodePlaces *core) {
    Inquest *inquest = &cause->inquest;
    size_t place = core->items[0];
    bool is_large = needs_size(&inquest->subject, inquest_node(inquest, place));
    if (add_features(cause, place))
        return;
    Needs needs = find_needs(inquest, place, cause->finding->explanation.equal.option);
    cause->options = needs.words;
    Judgement *now = ARENA_NEW(inquest->arena, Judgement, 1);
    if (inquest->runner)
        judge_plainly(&inquest->subject, inquest->runner, inquest->arena, now);
    if (verdict_is_finding(now->verdict))
        inquest->failure = now;
    add_operator_or_family(cause, place, is_shared_by_family(inquest, place));
    add_type(cause, core);
    Corner corner = cause->finding->corner;
    if (corner == CORNER_NOT_FINITE ||
        (corner == CORNER_EMPTY && !failure_breaks(inquest->failure, "shape-type"))) {
        add_corner(cause);
    } else if (*needs.names.text) {
        add_evidence(cause, needs.names.text);
    } else {
        add_evidence(cause, symptom_of(cause));
        add_evidence(cause, is_large ? "large" : "");
        add_corner(cause);
    }
}

/* Several nodes fail together where they are fused. What the fusion got wrong says more than which
 * of its patterns matched. */
static void name_fusion(Cause *cause, const NodePlaces *core) {
    const Equal *equal = &cause->finding->explanation.equal;
    bool is_explained = *equal->kind.text;
    if (is_explained && !*cause->word.text)
        add_subject(cause, op_schema(equal->op)->name);
    if (!is_explained || !*cause->inquest.cure.optimizer.text)
        add_operators(cause, core);
    add_evidence(cause, is_explained ? equal->kind.text : symptom_of(cause));
    if (is_explained)
        return;
    add_type(cause, core);
    add_corner(cause);
}

static bool is_inside(const Case *subject, const Node *node, Arena *arena) {
    LIST_EACH (outer, subject->model.graph.nodes)
        LIST_EACH (attribute, outer->attributes) {
            NodeSites inner =
                attribute->graph ? graph_all_nodes(attribute->graph, arena) : (NodeSites){0};
            LIST_EACH (site, inner)
                if (site->node->op == node->op)
                    return true;
        }
    return false;
}

/* A minimized case keeps an operator both in a subgraph and before it when the two get mixed up, as
 * the names in two copies of one function do. Any operator would do, and any symptom may follow. */
bool name_repeated_function(Cause *cause) {
    const Case *subject = &cause->inquest.subject;
    const Node *holder = NULL;
    bool is_repeated = false;
    LIST_EACH (node, subject->model.graph.nodes) {
        if (op_has(node->op, TRAITS_CONTROL))
            holder = node;
        else if (!op_has(node->op, TRAITS_IDLE) && node_output(node, 0) != NO_VALUE &&
                 !model_value(&subject->model, node_output(node, 0))->container)
            is_repeated |= is_inside(subject, node, cause->inquest.arena);
    }
    if (!is_repeated || !cause->inquest.cure.fails_unoptimized)
        return false;
    add_subject(cause, node_op_name(holder));
    add_condition(cause, "with", "one operator inside and outside");
    return true;
}

/* A subgraph that could not be inlined is what fails, whatever it holds and however its sequences
 * were made. An optimizer that breaks it does so whatever feeds it, too. Returns false if there is
 * none. */
static bool name_control(Cause *cause, const NodePlaces *core) {
    const Inquest *inquest = &cause->inquest;
    NodePlaces outer = {0};
    bool has_control = false;
    LIST_EACH (place, *core) {
        const Node *node = inquest_node(inquest, *place);
        bool is_control = op_has(node->op, TRAITS_CONTROL);
        ValueId result = node_output(node, 0);
        has_control |= is_control;
        if (is_control ||
            (!*inquest->cure.optimizer.text &&
             !is_inside(&inquest->subject, node, inquest->arena) && result != NO_VALUE &&
             !model_value(&inquest->subject.model, result)->container))
            LIST_PUSH(inquest->arena, outer, *place);
    }
    if (has_control)
        add_operators(cause, &outer);
    if (has_control && !inquest->failure->disagrees)
        add_evidence(cause, symptom_of(cause));
    return has_control;
}

void name_by_graph(Cause *cause) {
    const Judgement *failure = cause->inquest.failure;
    const Explanation *explanation = &cause->finding->explanation;
    if (explanation->start.loses_sign_of_zero) {
        add_subject(cause, op_schema(explanation->start.op)->name);
        add_evidence(cause, "the sign of a zero");
        return;
    }
    if (strcmp(explanation->equal.kind.text, LOST_ROUNDING) == 0 ||
        (failure->disagrees && !failure->is_within_whole &&
         failure_is_lost_rounding(&cause->inquest.subject, failure, cause->inquest.arena))) {
        add_subject(cause, "cast");
        return;
    }
    add_cure(cause);
    if (name_repeated_function(cause))
        return;
    NodePlaces core = find_core(&cause->inquest);
    if (name_arithmetic(cause, &core))
        return;
    if (!name_control(cause, &core))
        (core.count == 1 ? name_node : name_fusion)(cause, &core);
    add_runs(cause);
}
