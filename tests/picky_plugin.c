/* Neg for widths in multiples of 32, or with -DFUSED one kernel for Relu(x + bias). With -DBUGGY,
 * both get the 65th column wrong. */
#include <stdlib.h>

#include "opsieve_plugin.h"

static OpsieveResult run(const OpsieveNode *node) {
    const OpsieveTensor *input = &node->inputs[0];
    int64_t width = input->rank > 0 ? input->shape[input->rank - 1] : 1;
    const float *x = input->data;
    float *y = node->outputs[0].data;
#ifdef FUSED
    if (width % 32 != 0 || node->inputs[1].shape[0] != width)
        abort();
#else
    if (width % 32 != 0)
        return opsieve_unsupported(node, "only widths in multiples of 32");
#endif
    for (int64_t i = 0; i < opsieve_span(input, 0, input->rank); i++) {
#ifdef FUSED
        y[i] = x[i] + ((const float *)node->inputs[1].data)[i % width];
        y[i] = y[i] < 0 ? 0 : y[i];
#else
        y[i] = -x[i];
#endif
#ifdef BUGGY
        y[i] += i % width == 64 ? 1 : 0;
#endif
    }
    return OPSIEVE_OK;
}

const OpsievePlugin *opsieve_plugin(void) {
#ifdef FUSED
    static const OpsieveOp ops[] = {{OPSIEVE_FUSED, 0}, {NULL, 0}};
#else
    static const OpsieveOp ops[] = {{"Neg", OPSIEVE_TYPE(OPSIEVE_FLOAT32)}, {NULL, 0}};
#endif
    static const OpsievePlugin plugin = {
        OPSIEVE_PLUGIN_VERSION, "picky", ops, run, 0, NULL, NULL, NULL};
    return &plugin;
}
