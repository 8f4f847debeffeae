/* A plugin with Neg, which takes any strides. Its setting `bug` switches a bug on. */
#include <stdio.h>

#include "opsieve_plugin.h"

static const char *bug = "";

static int64_t offset_of(const OpsieveTensor *tensor, int64_t element) {
    int64_t offset = 0;
    for (int axis = tensor->rank - 1; axis >= 0; element /= tensor->shape[axis--])
        offset += element % tensor->shape[axis] * tensor->strides[axis];
    return offset;
}

static OpsieveResult run(const OpsieveNode *node) {
    const OpsieveTensor *input = &node->inputs[0];
    float *results = node->outputs[0].data;
    int64_t count = opsieve_span(input, 0, input->rank);
    for (int64_t i = 0; i < count; i++)
        results[offset_of(&node->outputs[0], i)] =
            -((const float *)input->data)[strcmp(bug, "bug=dense") == 0 ? i : offset_of(input, i)];
    if (strcmp(bug, "bug=overrun") == 0)
        results[node->outputs[0].bytes / sizeof(float)] = 0;
    return OPSIEVE_OK;
}

static OpsieveResult open_plugin(const char *const *settings, char *message) {
    static char kept[32];
    snprintf(kept, sizeof kept, "%s", settings[0] ? settings[0] : "");
    snprintf(message, OPSIEVE_MESSAGE_BYTES, "CPU");
    bug = kept;
    return OPSIEVE_OK;
}

#ifndef VERSION
#define VERSION OPSIEVE_PLUGIN_VERSION
#endif

const OpsievePlugin *opsieve_plugin(void) {
    static const OpsieveOp ops[] = {{"Neg", OPSIEVE_TYPE(OPSIEVE_FLOAT32)}, {NULL, 0}};
    static const OpsievePlugin plugin = {VERSION, "negation",  ops, run, OPSIEVE_ANY_STRIDES,
                                         NULL,    open_plugin, NULL};
    return &plugin;
}
