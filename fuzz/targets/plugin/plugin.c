/* `plugin`: a library that computes nodes, as opsieve_plugin.h says. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "fuzz/targets/library.h"
#include "fuzz/targets/plugin/lent_simulator.h"
#include "fuzz/targets/plugin/operands.h"
#include "fuzz/targets/refusal.h"
#include "fuzz/targets/settings.h"
#include "fuzz/targets/target.h"
#include "graph/node.h"
#include "graph/ops.h"

typedef struct {
    void *library;
    const OpsievePlugin *plugin;
    const TargetIdentity *identity;
    char *activity;
    const Model *model;
    const bool *shape_values;
    int layout;
    bool checks;
} PluginTarget;

static OpsieveTensor *place_all(const Placement *placement, const Inference *inference,
                                const ValueIds *ids) {
    OpsieveTensor *operands = ARENA_NEW(placement->arena, OpsieveTensor, ids->count);
    for (size_t i = 0; i < ids->count; i++)
        if (ids->items[i] != NO_VALUE)
            operands[i] = operand_place(placement, &inference->facts[ids->items[i]].tensor);
    return operands;
}

static OpsieveAttribute *attributes_of(const Node *node, Arena *arena) {
    OpsieveAttribute *attributes = ARENA_NEW(arena, OpsieveAttribute, node->attributes.count);
    for (size_t i = 0; i < node->attributes.count; i++) {
        const Attribute *own = &node->attributes.items[i];
        attributes[i] = (OpsieveAttribute){own->name, own->integer, own->real, own->text};
        if (own->tensor)
            attributes[i].tensor = operand_view(own->tensor);
    }
    return attributes;
}

static bool accept_result(OpsieveResult result, const OpsieveNode *call, Status *status) {
    if (result == OPSIEVE_OK)
        return true;
    call->message[OPSIEVE_MESSAGE_BYTES - 1] = '\0';
    rejection_set(status, call->message);
    if (result == OPSIEVE_UNSUPPORTED)
        status->code = STATUS_UNSUPPORTED;
    if (result == OPSIEVE_ILLEGAL_ACCESS) {
        status->code = STATUS_UNSAFE;
        snprintf(status->site, sizeof status->site, "%.60s in %s", status->message, call->op);
    }
    return FAIL_IN(status, "%s", call->op);
}

static bool collect_outputs(const Placement *placement, const Inference *inference,
                            const Node *node, const OpsieveNode *call) {
    for (size_t i = 0; i < node->outputs.count; i++) {
        if (node_output(node, i) == NO_VALUE ||
            operand_collect(placement, &call->outputs[i],
                            &inference->facts[node_output(node, i)].tensor))
            continue;
        status_set(inference->status, STATUS_UNSAFE,
                   "%s wrote outside the elements of its output %zu", call->op, i);
        snprintf(inference->status->site, sizeof inference->status->site, "a stray write in %s",
                 call->op);
        return false;
    }
    return true;
}

static bool call_plugin(const PluginTarget *target, const Inference *inference, const Node *node) {
    Arena *arena = inference->arena;
    Status illegal;
    bool is_simulated = target->plugin->flags & OPSIEVE_SIMULATED;
    Placement placement = {
        target->layout,
        is_simulated ? simulator_lend(target->library, target->checks, arena, &illegal) : NULL,
        arena};
    char message[OPSIEVE_MESSAGE_BYTES] = "";
    OpsieveNode call = {node_op_name(node),
                        target->model->opset,
                        node->inputs.count,
                        node->outputs.count,
                        node->attributes.count,
                        place_all(&placement, inference, &node->inputs),
                        place_all(&placement, inference, &node->outputs),
                        attributes_of(node, arena),
                        placement.simulator,
                        message};
    snprintf(target->activity, ACTIVITY_BYTES, "%s", call.op);
    bool done = accept_result(target->plugin->run(&call), &call, inference->status) &&
                collect_outputs(&placement, inference, node, &call);
    target->activity[0] = '\0';
    if (!is_simulated || simulator_take_back())
        return done;
    *inference->status = illegal;
    return false;
}

static bool run_graph(const PluginTarget *target, const Inference *inference, const Graph *graph);

static bool run_if(const PluginTarget *target, const Inference *inference, const Node *node) {
    const Graph *taken = node_branch(node, tensor_integer(inference_input(inference, node, 0), 0));
    if (!run_graph(target, inference, taken))
        return false;
    for (size_t i = 0; i < node->outputs.count; i++)
        if (node_output(node, i) != NO_VALUE)
            inference->facts[node_output(node, i)] = inference->facts[taken->outputs.items[i]];
    return true;
}

/* A plugin is given only tensors of ordinary types. */
static bool fits_interface(const Model *model, const ValueIds *ids) {
    LIST_EACH (id, *ids)
        if (*id != NO_VALUE && (model_value(model, *id)->container ||
                                !dtype_in(model_value(model, *id)->dtype, DTYPES_ORDINARY)))
            return false;
    return true;
}

/* opsieve itself takes branches, computes shapes, and passes values on. */
static bool run_node(const PluginTarget *target, const Inference *inference, const Node *node) {
    if (op_has(node->op, TRAIT_BRANCHES))
        return run_if(target, inference, node);
    bool is_declared =
        fits_interface(target->model, &node->inputs) &&
        fits_interface(target->model, &node->outputs) &&
        dtype_in(node_data_dtype(target->model, node), target->identity->dtypes[node->op]);
    if (!op_has(node->op, TRAITS_CONTROL | TRAIT_SHAPED_BY_DATA) && !infer_shapes(inference, node))
        return false;
    ValueId first = node_output(node, 0);
    if (first != NO_VALUE && !op_has(node->op, TRAITS_CONTROL | TRAIT_SHAPED_BY_DATA)) {
        Tensor *result = &inference->facts[first].tensor;
        if (op_has(node->op, TRAIT_PASSES_ON) && !is_declared)
            *result = *inference_input(inference, node, 0);
        else if (target->shape_values[first] || (!is_declared && !dtype_is_float(result->dtype)))
            infer_contents(inference, node);
        if (result->data)
            return true;
    }
    if (!is_declared || op_has(node->op, TRAITS_CONTROL | TRAIT_SHAPED_BY_DATA))
        return FAIL(inference->status, STATUS_UNSUPPORTED, "%s has no %s in %s",
                    target->identity->name, node_op_name(node),
                    dtype_name(node_data_dtype(target->model, node)));
    LIST_EACH (id, node->outputs)
        if (*id != NO_VALUE && tensor_count(&inference->facts[*id].tensor) > 0)
            return call_plugin(target, inference, node);
    LIST_EACH (id, node->outputs)
        if (*id != NO_VALUE)
            inference->facts[*id].tensor.data = arena_take(inference->arena, 0);
    return true;
}

static bool run_graph(const PluginTarget *target, const Inference *inference, const Graph *graph) {
    LIST_EACH (node, graph->nodes)
        if (!run_node(target, inference, node))
            return false;
    return true;
}

static bool run_fused(const PluginTarget *target, const Inference *inference, const Graph *graph) {
    Node whole = {OP_UNKNOWN, target->identity->name, graph->inputs, graph->outputs};
    if (!infer_graph(inference, graph))
        return false;
    bool fits = fits_interface(target->model, &graph->inputs) &&
                fits_interface(target->model, &graph->outputs);
    LIST_EACH (id, graph->outputs) {
        fits &= inference->facts[*id].known && !value_ids_contain(&graph->inputs, *id);
        inference->facts[*id].tensor.data = NULL;
    }
    return fits ? call_plugin(target, inference, &whole)
                : FAIL(inference->status, STATUS_UNSUPPORTED,
                       "a fused kernel computes ordinary tensors whose shapes follow from its "
                       "inputs'");
}

static bool build(void *state, const Case *subject, const BuildOptions *options, Arena *arena,
                  Status *status) {
    (void)status;
    PluginTarget *target = state;
    target->model = &subject->model;
    target->shape_values = model_shape_values(&subject->model, arena);
    target->layout = options->form;
    return true;
}

static bool run(void *state, const TensorList *inputs, Arena *arena, TensorList *outputs,
                Status *status) {
    const PluginTarget *target = state;
    Inference inference = inference_start(target->model, inputs, arena, status);
    if (!(target->identity->traits.is_fused ? run_fused : run_graph)(target, &inference,
                                                                     &target->model->graph))
        return false;
    LIST_EACH (id, target->model->graph.outputs)
        LIST_PUSH(arena, *outputs, inference.facts[*id].tensor);
    return true;
}

static void release(void *state) {
    ((PluginTarget *)state)->model = NULL;
}

static bool load(const char *path, PluginTarget *target, Status *status) {
    target->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const OpsievePlugin *(*entry)(void) =
        target->library ? (const OpsievePlugin *(*)(void))dlsym(target->library, "opsieve_plugin")
                        : NULL;
    if (!entry)
        return FAIL(status, STATUS_MISSING, "%s", dlerror());
    const OpsievePlugin *plugin = target->plugin = entry();
    if (plugin && (plugin->plugin_version < 1 || plugin->plugin_version > OPSIEVE_PLUGIN_VERSION))
        return FAIL(status, STATUS_MISSING,
                    "%s: is for version %u of the plugin interface, and this opsieve has %d", path,
                    plugin->plugin_version, OPSIEVE_PLUGIN_VERSION);
    if (!plugin || !plugin->name || !plugin->ops || !plugin->run)
        return FAIL(status, STATUS_MISSING, "%s: the plugin lacks a name, operators or `run`",
                    path);
    for (const OpsieveOp *op = plugin->ops; op->name; op++)
        if (op_named(op->name) == OP_UNKNOWN && strcmp(op->name, OPSIEVE_FUSED) != 0)
            return FAIL(status, STATUS_MISSING,
                        "%s: there is no operator %s; see `opsieve list ops`", path, op->name);
    return true;
}

static bool start(const OpsievePlugin *plugin, const TargetConfig *config, TargetIdentity *identity,
                  Arena *arena, Status *status) {
    Strings settings = config->settings;
    LIST_DETACH(arena, settings);
    LIST_PUSH(arena, settings, NULL);
    char message[OPSIEVE_MESSAGE_BYTES + 1] = "";
    OpsieveResult result = plugin->open ? plugin->open(settings.items, message) : OPSIEVE_OK;
    if (result != OPSIEVE_OK)
        return FAIL(status, result == OPSIEVE_ERROR ? STATUS_INVALID : STATUS_MISSING, "%s",
                    message);
    if (!plugin->open && settings.count > 1)
        return FAIL(status, STATUS_INVALID, "--set %s: %s has no settings", settings.items[0],
                    plugin->name);
    snprintf(identity->name, sizeof identity->name, "%s", plugin->name);
    snprintf(identity->version, sizeof identity->version, "%s",
             plugin->version ? plugin->version() : "");
    snprintf(identity->device, sizeof identity->device, "%.100s", *message ? message : "CPU");
    if (plugin->flags & OPSIEVE_ANY_STRIDES) {
        traits_add_form(&identity->traits, LAYOUT_PADDED, "padded rows", PRECISION_FULL);
        traits_add_form(&identity->traits, LAYOUT_REVERSED, "column-major tensors", PRECISION_FULL);
    }
    for (const OpsieveOp *op = plugin->ops; op->name; op++) {
        identity->traits.is_fused |= strcmp(op->name, OPSIEVE_FUSED) == 0;
        target_declare_op(identity, op->name, op->types);
    }
    return !plugin->precision || precision_named(plugin->precision, &identity->traits.precision) ||
           FAIL(status, STATUS_MISSING, "%s is not a precision", plugin->precision);
}

static void *open_plugin(const TargetConfig *config, TargetIdentity *identity, Status *status) {
    Arena arena = {0};
    PluginTarget target = {.identity = identity, .activity = config->activity};
    PluginTarget *kept = load(library_path(config->argument, &arena), &target, status) &&
                                 start(target.plugin, config, identity, &arena, status) &&
                                 (!(target.plugin->flags & OPSIEVE_SIMULATED) ||
                                  setting_checks(config, &target.checks, status))
                             ? malloc(sizeof target)
                             : NULL;
    arena_free(&arena);
    identity->stops_illegal_access = target.checks;
    if (kept)
        *kept = target;
    return kept;
}

const TargetKind plugin_target = {"plugin",
                                  "FILE.so",
                                  "your own kernels, behind opsieve_plugin.h",
                                  TARGET_NEEDS_ARGUMENT | TARGET_HAS_PRECONDITIONS,
                                  open_plugin,
                                  build,
                                  run,
                                  release,
                                  free};
