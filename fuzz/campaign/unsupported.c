#include "fuzz/campaign/unsupported.h"

#include "fuzz/targets/foreign.h"
#include "graph/node.h"
#include "graph/ops.h"

_Static_assert((int)NEWEST_GENERATED_OPSET < (int)LEARNT_OPSETS, "opsets are indices");

static Support *support_of(Lacks *lacks, const Model *model, const Node *node) {
    return &lacks->ops[node->op][node_data_dtype(model, node)][model->opset];
}

bool lacks_skip(Lacks *lacks, const Case *subject, Arena *arena) {
    const Model *model = &subject->model;
    bool skips = lacks->opsets[model->opset] == SUPPORT_LACKING ||
                 lacks->ir_versions[model->ir_version] == SUPPORT_LACKING;
    NodeSites sites = graph_all_nodes(&model->graph, arena);
    LIST_EACH (site, sites)
        skips |= *support_of(lacks, model, site->node) == SUPPORT_LACKING;
    lacks->skipped += skips;
    return skips;
}

static bool is_refused(const Case *probe, const Runner *runner, Arena *arena) {
    Status status;
    TensorList *outputs;
    return !runner_run(runner, probe, arena, &outputs, &status) &&
           status.code == STATUS_UNSUPPORTED;
}

/* A version is lacking if a model that runs is refused for the version alone. */
static void probe_versions(Lacks *lacks, const Model *model, const Runner *runner, Arena *arena) {
    Support *ir_version = &lacks->ir_versions[model->ir_version];
    Support *opset = &lacks->opsets[model->opset];
    if (*opset != SUPPORT_UNKNOWN)
        return;
    Case probe = foreign_plainest_case(arena);
    Model plainest = probe.model;
    *opset = SUPPORT_SEEN;
    if (is_refused(&probe, runner, arena))
        return;
    probe.model.ir_version = model->ir_version;
    if (*ir_version == SUPPORT_UNKNOWN)
        *ir_version = is_refused(&probe, runner, arena) ? SUPPORT_LACKING : SUPPORT_SEEN;
    probe.model = plainest;
    probe.model.opset = model->opset;
    if (is_refused(&probe, runner, arena))
        *opset = SUPPORT_LACKING;
}

/* Whether the probe has the operator in its type, and otherwise only what is known to run. */
static bool isolates(Lacks *lacks, const Model *probe, const Support *doubt, Arena *arena) {
    NodeSites sites = graph_all_nodes(&probe->graph, arena);
    bool holds_it = false;
    LIST_EACH (site, sites) {
        const Support *support = support_of(lacks, probe, site->node);
        if (support != doubt && *support != SUPPORT_SEEN && site->node->op != OP_CONSTANT)
            return false;
        holds_it |= support == doubt;
    }
    return holds_it;
}

static void probe_node(Lacks *lacks, const Model *model, const Node *node, const Runner *runner) {
    const uint64_t most_drawn = 16;
    const int refusals_needed = 3;
    Support *doubt = support_of(lacks, model, node);
    GeneratorOptions options = generator_defaults();
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++)
        options.ops[op] = op == node->op;
    options.dtypes = DTYPE_BIT(node_data_dtype(model, node));
    options.opset = model->opset;
    options.max_nodes = 1;
    int refusals = 0;
    for (uint64_t number = 0; *doubt == SUPPORT_UNKNOWN && number < most_drawn; number++) {
        Arena arena = {0};
        Tape tape = number == 0 ? tape_from_bytes(NULL, 0) : tape_from_seed(0, number);
        Case probe;
        Status ignored;
        if (generate_case(&options, &tape, &arena, &probe, &ignored) &&
            isolates(lacks, &probe.model, doubt, &arena)) {
            if (!is_refused(&probe, runner, &arena))
                *doubt = SUPPORT_SEEN;
            else if (++refusals == refusals_needed)
                *doubt = SUPPORT_LACKING;
        }
        arena_free(&arena);
    }
    /* What cannot be tried alone gets the benefit of the doubt. */
    if (*doubt == SUPPORT_UNKNOWN)
        *doubt = SUPPORT_SEEN;
}

void lacks_learn(Lacks *lacks, const Case *subject, Verdict verdict, const Runner *runner,
                 Arena *arena) {
    const Model *model = &subject->model;
    if (verdict != VERDICT_UNSUPPORTED)
        return;
    probe_versions(lacks, model, runner, arena);
    if (lacks->opsets[model->opset] == SUPPORT_LACKING ||
        lacks->ir_versions[model->ir_version] == SUPPORT_LACKING)
        return;
    NodeSites sites = graph_all_nodes(&model->graph, arena);
    LIST_EACH (site, sites) {
        probe_node(lacks, model, site->node, runner);
        if (*support_of(lacks, model, site->node) == SUPPORT_LACKING)
            return;
    }
}

void lacks_merge(Lacks *lacks, const Lacks *other) {
    Support *ours = lacks->ir_versions;
    const Support *theirs = other->ir_versions;
    for (size_t i = 0; i < offsetof(Lacks, skipped) / sizeof *ours; i++)
        ours[i] = ours[i] > theirs[i] ? ours[i] : theirs[i];
    lacks->skipped += other->skipped;
}

static json_t *lacking_numbers(const Support *supports, size_t count) {
    json_t *numbers = json_array();
    for (size_t number = 0; number < count; number++)
        if (supports[number] == SUPPORT_LACKING)
            json_array_append_new(numbers, json_integer((json_int_t)number));
    return numbers;
}

json_t *lacks_json(const Lacks *lacks) {
    json_t *operators = json_array();
    for (OpKind op = OP_FIRST; op < OP_COUNT; op++) {
        for (DType dtype = 0; dtype < DTYPE_LIMIT; dtype++) {
            json_t *opsets = lacking_numbers(lacks->ops[op][dtype], LEARNT_OPSETS);
            if (json_array_size(opsets) > 0)
                json_array_append_new(operators,
                                      json_pack("{s:s, s:s, s:O}", "op", op_schema(op)->name,
                                                "dtype", dtype_name(dtype), "opsets", opsets));
            json_decref(opsets);
        }
    }
    return json_pack("{s:o, s:o, s:o, s:I}", "operators", operators, "opsets",
                     lacking_numbers(lacks->opsets, LEARNT_OPSETS), "ir_versions",
                     lacking_numbers(lacks->ir_versions, LEARNT_IR_VERSIONS), "cases_skipped",
                     (json_int_t)lacks->skipped);
}

void generator_fit_target(GeneratorOptions *options, const TargetIdentity *identity) {
    for (OpKind op = OP_FIRST; identity->declares_ops && op < OP_COUNT; op++)
        options->lacking[op] = ~identity->dtypes[op];
}
