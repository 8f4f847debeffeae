/* The target `ggml`, as a plugin: it runs each node's ggml graph on one backend. */
#include <dlfcn.h>
#include <ggml-alloc.h>
#include <ggml-backend.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>

#include "fuzz/targets/ggml/lowering.h"

enum { MOST_GRAPH_NODES = 256, MOST_OPS = 64 };

/* The interface gives a plugin no state of its own. */
static ggml_backend_t backend;
static bool leaves_out_reshape;

static OpsieveResult compute(const Lowering *lowering, Operand *result) {
    const OpsieveNode *node = lowering->node;
    struct ggml_cgraph *graph = ggml_new_graph_custom(lowering->context, MOST_GRAPH_NODES, false);
    ggml_build_forward_expand(graph, result);
    for (int i = 0; i < ggml_graph_n_nodes(graph); i++)
        if (!ggml_backend_supports_op(backend, ggml_graph_node(graph, i)))
            return opsieve_unsupported(node, ggml_op_desc(ggml_graph_node(graph, i)));
    if (ggml_nbytes(result) != node->outputs[0].bytes)
        return opsieve_unsupported(node, "ggml sizes the result in another way");
    ggml_backend_buffer_t buffer = ggml_backend_alloc_ctx_tensors(lowering->context, backend);
    if (!buffer)
        return opsieve_unsupported(node, "the device has too little memory");
    for (size_t i = 0; i < lowering->leaf_count; i++)
        ggml_backend_tensor_set(lowering->leaves[i], lowering->sources[i]->data, 0,
                                lowering->sources[i]->bytes);
    enum ggml_status status = ggml_backend_graph_compute(backend, graph);
    ggml_backend_tensor_get(result, node->outputs[0].data, 0, node->outputs[0].bytes);
    ggml_backend_buffer_free(buffer);
    snprintf(node->message, OPSIEVE_MESSAGE_BYTES, "%s", ggml_status_to_string(status));
    return status == GGML_STATUS_SUCCESS ? OPSIEVE_OK : OPSIEVE_ERROR;
}

static const char *obstacle(const OpsieveNode *node) {
    if (node->input_count > MOST_OPERANDS)
        return "too many inputs";
    for (size_t i = 1; i < node->output_count; i++)
        if (node->outputs[i].data)
            return "ggml gives only the first output";
    if (!node->outputs[0].data ||
        (node->outputs[0].dtype != OPSIEVE_FLOAT32 && node->outputs[0].dtype != OPSIEVE_FLOAT16))
        return "ggml computes only floats";
    if (node->inputs[0].bytes == 0)
        return "ggml has no empty operands";
    return NULL;
}

static OpsieveResult run(const OpsieveNode *node) {
    if (obstacle(node))
        return opsieve_unsupported(node, obstacle(node));
    const LoweredOp *op = lowered_ops;
    while (strcmp(op->name, node->op) != 0)
        op++;
    size_t bytes = MOST_GRAPH_NODES * ggml_tensor_overhead() +
                   ggml_graph_overhead_custom(MOST_GRAPH_NODES, false);
    Lowering lowering = {node, ggml_init((struct ggml_init_params){bytes, NULL, true}),
                         leaves_out_reshape};
    Operand *result = op->lower(&lowering, op);
    if (result)
        result =
            ggml_cast(lowering.context, result,
                      node->outputs[0].dtype == OPSIEVE_FLOAT16 ? GGML_TYPE_F16 : GGML_TYPE_F32);
    OpsieveResult outcome =
        result && !*node->message ? compute(&lowering, result) : OPSIEVE_UNSUPPORTED;
    ggml_free(lowering.context);
    return outcome;
}

static void ignore_log(enum ggml_log_level level, const char *text, void *context) {
    (void)level;
    (void)text;
    (void)context;
}

/* Backends may be modules, which lie beside the library or in the prefix's bin. */
static void load_backends(void) {
    Dl_info library;
    if (ggml_backend_dev_count() == 0)
        ggml_backend_load_all();
    char *path = dladdr((void *)ggml_backend_load_all, &library) ? strdup(library.dli_fname) : NULL;
    const char *folder = path ? dirname(path) : NULL;
    const char *const places[] = {".", "../bin", "ggml"};
    for (size_t i = 0;
         folder && i < sizeof places / sizeof *places && ggml_backend_dev_count() == 0; i++) {
        char place[4096];
        snprintf(place, sizeof place, "%s/%s", folder, places[i]);
        ggml_backend_load_all_from_path(place);
    }
    free(path);
}

static OpsieveResult open_backend(const char *const *settings, char *message) {
    const char *device_name = "CPU";
    for (; *settings; settings++) {
        if (strcmp(*settings, "inject=group-norm-channel-axis") == 0) {
            leaves_out_reshape = true;
        } else if (strncmp(*settings, "device=", strlen("device=")) == 0) {
            device_name = *settings + strlen("device=");
        } else {
            snprintf(message, OPSIEVE_MESSAGE_BYTES,
                     "%s: the target ggml has the setting device=NAME and the fault "
                     "group-norm-channel-axis",
                     *settings);
            return OPSIEVE_ERROR;
        }
    }
    ggml_log_set(ignore_log, NULL);
    /* Else each failed assertion starts a debugger. */
    setenv("GGML_NO_BACKTRACE", "1", 0);
    load_backends();
    ggml_backend_dev_t device = ggml_backend_dev_by_name(device_name);
    backend = device ? ggml_backend_dev_init(device, NULL) : NULL;
    if (!backend) {
        snprintf(message, OPSIEVE_MESSAGE_BYTES, "ggml has no device %s", device_name);
        return OPSIEVE_UNSUPPORTED;
    }
    ggml_backend_set_n_threads_t set_threads =
        (ggml_backend_set_n_threads_t)ggml_backend_reg_get_proc_address(
            ggml_backend_dev_backend_reg(device), "ggml_backend_set_n_threads");
    if (set_threads)
        set_threads(backend, 1);
    snprintf(message, OPSIEVE_MESSAGE_BYTES, "%s", ggml_backend_dev_name(device));
    return OPSIEVE_OK;
}

const OpsievePlugin *opsieve_plugin(void) {
    static OpsieveOp ops[MOST_OPS];
    static const OpsievePlugin plugin = {
        OPSIEVE_PLUGIN_VERSION, "ggml", ops, run, .open = open_backend, .version = ggml_version};
    for (size_t i = 0; i + 1 < MOST_OPS && lowered_ops[i].name; i++)
        ops[i] = (OpsieveOp){lowered_ops[i].name,
                             OPSIEVE_TYPE(OPSIEVE_FLOAT32) | OPSIEVE_TYPE(OPSIEVE_FLOAT16)};
    return &plugin;
}
