#include "fuzz/campaign/unsupported.h"

#include "fuzz/targets/foreign.h"
#include "graph/node.h"
#include "graph/ops.h"

static Support *support_of(Unsupported *unsupported, const Model *model, const Node *node) {
    return &unsupported->ops[node->op][node_data_dtype(model, node)][model->opset];
}

bool unsupported_skip(Unsupported *unsupported, const Case *subject, Arena *arena) {
    const Model *model = &subject->model;
    bool skips = unsupported->opsets[model->opset] == SUPPORT_MISSING ||
                 unsupported->ir_versions[model->ir_version] == SUPPORT_MISSING;
    NodeSites sites = graph_all_nodes(&model->graph, arena);
    LIST_EACH (site, sites)
        skips |= *support_of(unsupported, model, site->node) == SUPPORT_MISSING;
    unsupported->skipped += skips;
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

void unsupported_learn(Unsupported *unsupported, const Case *subject, Verdict verdict,
                       const Runner *runner, Arena *arena) {
    const Model *model = &subject->model;
    if (verdict != VERDICT_UNSUPPORTED)
        return;
    probe_versions(unsupported, model, runner, arena);
    if (unsupported->opsets[model->opset] == SUPPORT_MISSING ||
        unsupported->ir_versions[model->ir_version] == SUPPORT_MISSING)
        return;
    NodeSites sites = graph_all_nodes(&model->graph, arena);
    LIST_EACH (site, sites) {
        probe_node(unsupported, model, site->node, runner);
        if (*support_of(unsupported, model, site->node) == SUPPORT_MISSING)
            return;
    }
}

void unsupported_merge(Unsupported *unsupported, const Unsupported *other) {
    Support *ours = unsupported->ir_versions;
    const Support *theirs = other->ir_versions;
    for (size_t i = 0; i < offsetof(Unsupported, skipped) / sizeof *ours; i++)
        ours[i] = ours[i] > theirs[i] ? ours[i] : theirs[i];
    unsupported->skipped += other->skipped;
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
        .cases_skipped = unsupported->skipped};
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
    bool has_vendors = kind->flags & TARGET_TAKES_VENDOR_OPS;
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++)
        has_vendors |= !options->ops[op];
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++)
        options->unsupported[op] = identity->declares_ops ? ~identity->dtypes[op]
                                   : !has_vendors && op_has(op, TRAIT_VENDOR) ? DTYPES_ALL
                                                                              : 0;
}
