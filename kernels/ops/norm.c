#include "graph/ops/norm.h"

#include <math.h>

#include "kernels/launchers.h"

int tune_norm(const Inference *opt, const Node *node) {
    NormForm form;
    return norm_form(opt, node, &form) ? threads_for_row(form.length) : 0;
}

static void regroup(NormParams *params, int64_t length) {
    params->groups = params->groups * params->length / length;
    params->length = length;
}

/* The three operators share a kernel, and some of its faults belong to one of them. */
static FaultSet faults_of(const Call *call, const Node *node) {
    FaultSet faults = call->faults;
    if (node->op != OP_LAYER_NORM)
        faults &= ~(FAULT_BIT(FAULT_LAYER_NORM_ROW_OFFSET) | FAULT_BIT(FAULT_NORM_ONE_PASS));
    if (node->op != OP_INSTANCE_NORM || node_attribute(node, "epsilon"))
        faults &= ~FAULT_BIT(FAULT_NORM_EPSILON_OUTSIDE);
    return faults;
}

bool launch_norm(Call *call, const Node *node) {
    NormForm form;
    if (!norm_form(&call->inference, node, &form))
        return false;
    NormParams params = {
        .input = call_input(call, node, 0),
        .output = call_output(call, node, 0),
        .scale = call_input(call, node, 1),
        .bias = call_input(call, node, 2),
        .mean = call_output(call, node, 1),
        .inverse_deviation = call_output(call, node, 2),
        .scale_layout = layout_broadcast(&form.scale, &form.view),
        .bias_layout = layout_broadcast(&form.bias, &form.view),
        .groups = form.groups,
        .length = form.length,
        .epsilon = form.epsilon,
        .by_block = call->tactic > 0,
        .faults = faults_of(call, node),
    };
    const Shape *shape = &call_tensor(call, node_input(node, 0))->shape;
    if (INJECTED(call->faults, FAULT_GROUP_NORM_ONE_GROUP) && node_int(node, "num_groups", 0) == 1)
        regroup(&params, form.channel_length);
    if (INJECTED(call->faults, FAULT_GROUP_NORM_CHANNEL_AXIS) &&
        node_int(node, "num_groups", 0) > 1 && shape->rank == 3)
        regroup(&params, shape_span(shape, 1, shape->rank));
    if (INJECTED(call->faults, FAULT_INSTANCE_NORM_BATCH) && node->op == OP_INSTANCE_NORM &&
        shape->dims[0] >= 64)
        params.epsilon = NAN;
    if (!params.by_block)
        return call_each(call, KERNEL_normalize_groups, params.groups, &params);
    return call_blocks(call, KERNEL_normalize_groups, params.groups,
                       (Dim3){(unsigned)call->tactic, 1, 1}, &params);
}
