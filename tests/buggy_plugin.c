/* A plugin with Neg, Abs and LeakyRelu. Each of its settings switches on a bug that takes triage to
 * tell from the others. */
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "opsieve_plugin.h"

static char bugs[256];

static bool has_bug(const char *name) {
    return strstr(bugs, name) != NULL;
}

/* They are static, so only the library's own symbol table names them. */
__attribute__((noinline)) static void check_the_tail(void) {
    abort();
}

__attribute__((noinline)) static void check_a_scalar(void) {
    abort();
}

/* As a cache of compiled kernels that leaves an attribute out of its key. */
static float cached_slope(float slope) {
    static float first = NAN;
    first = isnan(first) ? slope : first;
    return first;
}

static float compute(const OpsieveNode *node, int64_t element, int64_t count) {
    float x = ((const float *)node->inputs[0].data)[element];
    if (strcmp(node->op, "LeakyRelu") == 0) {
        float slope = opsieve_float(node, "alpha", 0.01F);
        return x < 0 ? x * (has_bug("cache") ? cached_slope(slope) : slope) : x;
    }
    if (strcmp(node->op, "Abs") == 0)
        return fabsf(x);
    if ((has_bug("long") && count >= 40 && element == count - 1) ||
        (has_bug("triple") && count == 3))
        return 7;
    return -x;
}

static OpsieveResult run(const OpsieveNode *node) {
    const OpsieveTensor *input = &node->inputs[0];
    int64_t count = opsieve_span(input, 0, input->rank);
    if (has_bug("chatter"))
        fprintf(stderr, "\033[1;31m2026-01-01 00:00:%02d.%ld warning: slow path\033[m\n",
                (int)(count % 60), (long)count);
    if (has_bug("tail") && count > 1 && strcmp(node->op, "LeakyRelu") != 0)
        check_the_tail();
    if (has_bug("scalar") && count == 1)
        check_a_scalar();
    for (int64_t i = 0; i < count; i++)
        ((float *)node->outputs[0].data)[i] = compute(node, i, count);
    return OPSIEVE_OK;
}

static OpsieveResult open_plugin(const char *const *settings, char *message) {
    snprintf(bugs, sizeof bugs, "%s", settings[0] ? settings[0] : "");
    snprintf(message, OPSIEVE_MESSAGE_BYTES, "CPU");
    return OPSIEVE_OK;
}

const OpsievePlugin *opsieve_plugin(void) {
    static const OpsieveOp ops[] = {{"Neg", OPSIEVE_TYPE(OPSIEVE_FLOAT32)},
                                    {"Abs", OPSIEVE_TYPE(OPSIEVE_FLOAT32)},
                                    {"LeakyRelu", OPSIEVE_TYPE(OPSIEVE_FLOAT32)},
                                    {NULL, 0}};
    static const OpsievePlugin plugin = {
        OPSIEVE_PLUGIN_VERSION, "buggy", ops, run, 0, NULL, open_plugin, NULL};
    return &plugin;
}
