#include "fuzz/campaign/unsupported.h"

#include "fuzz/targets/foreign.h"
#include "graph/node.h"
#include "graph/ops.h"

static Support *support_of(Unsupported *unsupported, const Model *model, const Node *node) {
    return &unsupported->ops[node->op][node_data_dtype(model, node)][model->opset];
}

void unsupported_start(Unsupported *unsupported, const GeneratorOptions *options,
                       const TargetKind *kind, const TargetIdentity *identity) {
    unsupported->has_preconditions = kind->flags & TARGET_HAS_PRECONDITIONS;
    unsupported->is_fused = identity->traits.is_fused;
    unsupported->probes_versions = !options->aim->required.model;
    /* A kernel has the operator that it declares, though it may refuse all the plainest cases. */
    unsupported->probes_operators =
        unsupported->probes_versions && !(unsupported->has_preconditions && identity->declares_ops);
}

static bool lacks_version(const Unsupported *unsupported, const Model *model) {
    return unsupported->probes_versions &&
           (unsupported->opsets[model->opset] == SUPPORT_MISSING ||
            unsupported->ir_versions[model->ir_version] == SUPPORT_MISSING);
}

static bool lacks_operator(Unsupported *unsupported, const Model *model, Arena *arena) {
    NodeSites sites = graph_all_nodes(&model->graph, arena);
    LIST_EACH (site, sites)
        if (*support_of(unsupported, model, site->node) == SUPPORT_MISSING)
            return true;
    return false;
}

bool unsupported_holds(Unsupported *unsupported, const Case *subject, Arena *arena) {
    return lacks_version(unsupported, &subject->model) ||
           lacks_operator(unsupported, &subject->model, arena);
}

/* What was learnt of a user's kernel may be wrong. Its lacking operators get another chance when
 * little else is left, and now and then a case runs that was ruled out. */
static bool is_worth_running(Unsupported *unsupported, const Case *subject, Arena *arena) {
    const uint64_t starving = 200;
    const uint64_t cases_a_retry = 25;
    const uint64_t most_in_a_row = 10000;
    if (lacks_version(unsupported, &subject->model))
        return false;
    bool is_lacking = lacks_operator(unsupported, &subject->model, arena);
    if (!unsupported->has_preconditions || (is_lacking && unsupported->skipped_in_a_row < starving))
        return !is_lacking;
    if (!preconditions_rule_out(&unsupported->preconditions, subject, unsupported->is_fused,
                                arena)) {
        unsupported->cases_since_retry++;
        return true;
    }
    if (is_lacking || (unsupported->cases_since_retry < cases_a_retry &&
                       unsupported->skipped_in_a_row < most_in_a_row))
        return false;
    unsupported->cases_since_retry = 0;
    return true;
}

bool unsupported_skip(Unsupported *unsupported, const Case *subject, Arena *arena) {
    bool skips = !is_worth_running(unsupported, subject, arena);
    unsupported->skipped += skips;
    unsupported->skipped_in_a_row = skips ? unsupported->skipped_in_a_row + 1 : 0;
    return skips;
}

static bool is_refused(const Case *probe, const Runner *runner, Arena *arena) {
    Status status;
    TensorList *outputs;
    return !runner_run(runner, probe, arena, &outputs, &status) &&
           status.code == STATUS_UNSUPPORTED;
}

/* A version is lacking if a model that runs is refused for the version alone. */
static void probe_versions(Unsupported *unsupported, const Model *model, const Runner *runner,
                           Arena *arena) {
    Support *ir_version = &unsupported->ir_versions[model->ir_version];
    Support *opset = &unsupported->opsets[model->opset];
    if (*opset != SUPPORT_UNKNOWN)
        return;
    Case probe = foreign_plainest_case(arena);
    Model plainest = probe.model;
    *opset = SUPPORT_SEEN;
    if (is_refused(&probe, runner, arena))
        return;
    probe.model.ir_version = model->ir_version;
    if (*ir_version == SUPPORT_UNKNOWN)
        *ir_version = is_refused(&probe, runner, arena) ? SUPPORT_MISSING : SUPPORT_SEEN;
    probe.model = plainest;
    probe.model.opset = model->opset;
    if (is_refused(&probe, runner, arena))
        *opset = SUPPORT_MISSING;
}

/* Whether the probe has the operator in its type, and otherwise only what is known to run. */
static bool isolates(Unsupported *unsupported, const Model *probe, const Support *undecided,
                     Arena *arena) {
    NodeSites sites = graph_all_nodes(&probe->graph, arena);
    bool holds_it = false;
    LIST_EACH (site, sites) {
        const Support *support = support_of(unsupported, probe, site->node);
        if (support != undecided && *support != SUPPORT_SEEN &&
            !op_has(site->node->op, TRAIT_LITERAL))
            return false;
        holds_it |= support == undecided;
    }
    return holds_it;
}

static void probe_node(Unsupported *unsupported, const Model *model, const Node *node,
                       const Runner *runner) {
    const uint64_t most_drawn = 16;
    const int refusals_needed = 3;
    Support *undecided = support_of(unsupported, model, node);
    GeneratorOptions options = generator_defaults();
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++)
        options.ops[op] = op == node->op;
    options.dtypes = DTYPE_BIT(node_data_dtype(model, node));
    options.opset = model->opset;
    options.max_nodes = 1;
    options.large_cases = 0;
    int refusals = 0;
    for (uint64_t number = 0; *undecided == SUPPORT_UNKNOWN && number < most_drawn; number++) {
        Arena arena = {0};
        Tape tape = number == 0 ? tape_from_bytes(NULL, 0) : tape_from_seed(0, number);
        Case probe;
        Status ignored;
        if (generate_case(&options, &tape, &arena, &probe, &ignored) &&
            isolates(unsupported, &probe.model, undecided, &arena)) {
            if (!is_refused(&probe, runner, &arena))
                *undecided = SUPPORT_SEEN;
            else if (++refusals == refusals_needed)
                *undecided = SUPPORT_MISSING;
        }
        arena_free(&arena);
    }
    /* What cannot be tried alone is taken to be there. */
    if (*undecided == SUPPORT_UNKNOWN)
        *undecided = SUPPORT_SEEN;
}

/* A refusal that names some operators is of one of those. */
static void probe_operators(Unsupported *unsupported, const Model *model, const char *refusal,
                            const Runner *runner, Arena *arena) {
    NodeSites sites = graph_all_nodes(&model->graph, arena);
    bool names_some = false;
    LIST_EACH (site, sites)
        names_some |= text_has_word(refusal, op_name_type(node_op_name(site->node)));
    LIST_EACH (site, sites) {
        if (names_some && !text_has_word(refusal, op_name_type(node_op_name(site->node))))
            continue;
        probe_node(unsupported, model, site->node, runner);
        if (*support_of(unsupported, model, site->node) == SUPPORT_MISSING)
            return;
    }
}

void unsupported_learn(Unsupported *unsupported, const Case *subject, const Judgement *judgement,
                       const Runner *runner, Arena *arena) {
    const Model *model = &subject->model;
    bool was_refused = judgement->verdict == VERDICT_UNSUPPORTED;
    bool has_passed = judgement->verdict == VERDICT_PASS;
    if (was_refused && unsupported->probes_versions)
        probe_versions(unsupported, model, runner, arena);
    if (lacks_version(unsupported, model))
        return;
    if (was_refused && unsupported->probes_operators)
        probe_operators(unsupported, model, judgement->message, runner, arena);
    if (!unsupported->has_preconditions || !(was_refused || has_passed))
        return;
    preconditions_learn(&unsupported->preconditions, subject, unsupported->is_fused, has_passed,
                        arena);
    /* A branch that was not taken proves nothing. */
    LIST_EACH (node, model->graph.nodes)
        if (has_passed && *support_of(unsupported, model, node) == SUPPORT_MISSING)
            *support_of(unsupported, model, node) = SUPPORT_SEEN;
}

void unsupported_merge(Unsupported *unsupported, const Unsupported *other) {
    Support *ours = unsupported->ir_versions;
    const Support *theirs = other->ir_versions;
    for (size_t i = 0; i < offsetof(Unsupported, skipped) / sizeof *ours; i++)
        ours[i] = ours[i] > theirs[i] ? ours[i] : theirs[i];
    unsupported->skipped += other->skipped;
    /* All parts learn the same in the end. */
    if (other->preconditions.count > unsupported->preconditions.count)
        unsupported->preconditions = other->preconditions;
}

static Numbers missing_numbers(const Support *supports, size_t count, Arena *arena) {
    Numbers numbers = {0};
    for (size_t number = 0; number < count; number++)
        if (supports[number] == SUPPORT_MISSING)
            LIST_PUSH(arena, numbers, number);
    return numbers;
}

UnsupportedReport unsupported_report(const Unsupported *unsupported, Arena *arena) {
    UnsupportedReport report = {
        .opsets = missing_numbers(unsupported->opsets, LEARNT_OPSETS, arena),
        .ir_versions = missing_numbers(unsupported->ir_versions, LEARNT_IR_VERSIONS, arena),
        .cases_skipped = unsupported->skipped,
        .preconditions = preconditions_describe(&unsupported->preconditions, arena)};
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++) {
        for (DType dtype = 0; dtype < DTYPE_LIMIT; dtype++) {
            Numbers opsets = missing_numbers(unsupported->ops[op][dtype], LEARNT_OPSETS, arena);
            if (opsets.count > 0)
                LIST_PUSH(arena, report.operators,
                          ((UnsupportedOperator){op_schema(op)->name, dtype_name(dtype), opsets}));
        }
    }
    return report;
}

void generator_fit_target(GeneratorOptions *options, const TargetKind *kind,
                          const TargetIdentity *identity) {
    options->signature = identity->signature;
    bool has_vendors = kind->flags & TARGET_TAKES_VENDOR_OPS;
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++)
        has_vendors |= !options->ops[op];
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++)
        options->unsupported[op] = identity->declares_ops ? ~identity->dtypes[op]
                                   : !has_vendors && op_has(op, TRAIT_VENDOR) ? DTYPES_ALL
                                                                              : 0;
}
