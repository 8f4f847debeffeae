#include "graph/ops/norm.h"
#include "kernels/launchers.h"

#include <math.h>

bool run_norm(Call *call, NormParams *params, int threads) {
    params->by_block = threads > 0;
    if (!params->by_block)
        return call_each(call, KERNEL_normalize_groups, params->groups, params);
    return call_blocks(call, KERNEL_normalize_groups, params->groups,
                       (Dim3){(unsigned)threads, 1, 1}, params);
}

static bool normalize(Call *call, const Node *node, NormParams *params, int threads) {
    params->input = call_input(call, node, 0);
    params->output = call_output(call, node, 0);
    return run_norm(call, params, threads);
}

void group_adjacent(NormParams *params, int64_t groups, int64_t length) {
    params->groups = groups;
    params->length = length;
    params->starts = (Layout){1, {groups}, {length}};
    params->members = layout_dense(length);
}

static void regroup(NormParams *params, int64_t length) {
    group_adjacent(params, params->groups * params->length / length, length);
}

/* Each line is a group, or else each position along the lines is one. */
static NormParams group_lines(const Lines *lines, bool across) {
    Layout along = {1, {lines->length}, {lines->inner}};
    Layout between = {2, {lines->outer, lines->inner}, {lines->length * lines->inner, 1}};
    int64_t count = lines->outer * lines->inner;
    return across
               ? (NormParams){.starts = along,
                              .members = between,
                              .groups = lines->length,
                              .length = count}
               : (NormParams){
                     .starts = between, .members = along, .groups = count, .length = lines->length};
}

static bool centers(const Node *node) {
    return node->op != OP_RMS_NORM && node->op != OP_SIMPLIFIED_NORM;
}

/* The operators share a kernel, and some of its faults belong to one of them. */
static FaultSet faults_of(const Call *call, const Node *node) {
    FaultSet faults = !centers(node) ? 0 : call->faults;
    if (node->op != OP_LAYER_NORM)
        faults &= ~(FAULT_BIT(FAULT_LAYER_NORM_ROW_OFFSET) | FAULT_BIT(FAULT_NORM_ONE_PASS));
    if (node->op != OP_INSTANCE_NORM || node_attribute(node, "epsilon"))
        faults &= ~FAULT_BIT(FAULT_NORM_EPSILON_OUTSIDE);
    return faults;
}

int tune_norm(const Inference *opt, const Node *node) {
    NormForm form;
    return norm_form(opt, node, &form) ? threads_for_row(form.length) : 0;
}

bool launch_norm(Call *call, const Node *node) {
    NormForm form;
    if (!norm_form(&call->inference, node, &form))
        return false;
    NormParams params = {
        .spread = centers(node) ? SPREAD_DEVIATION : SPREAD_ROOT_MEAN_SQUARE,
        .epsilon = form.epsilon,
        .scale = {call_input(call, node, 1), layout_broadcast(&form.scale, &form.view)},
        .bias = {call_input(call, node, 2), layout_broadcast(&form.bias, &form.view)},
        .mean = centers(node) ? call_output(call, node, 1) : (Array){NULL},
        .inverse_deviation = call_output(call, node, centers(node) ? 2 : 1),
        .faults = faults_of(call, node),
    };
    group_adjacent(&params, form.groups, form.length);

    const Shape *shape = call_input_shape(call, node, 0);
    if (INJECTED(call->faults, FAULT_GROUP_NORM_ONE_GROUP) && node_int(node, "num_groups", 0) == 1)
        regroup(&params, form.channel_length);
    if (INJECTED(call->faults, FAULT_GROUP_NORM_CHANNEL_AXIS) &&
        node_int(node, "num_groups", 0) > 1 && shape->rank == 3)
        regroup(&params, shape_span(shape, 1, shape->rank));
    if (INJECTED(call->faults, FAULT_INSTANCE_NORM_BATCH) && node->op == OP_INSTANCE_NORM &&
        shape->dims[0] >= 64)
        params.epsilon = NAN;
    return normalize(call, node, &params, call->tactic);
}

bool launch_lp_norm(Call *call, const Node *node) {
    Lines lines;
    if (!lp_norm_form(&call->inference, node, &lines))
        return false;
    NormParams params = group_lines(&lines, false);
    params.spread = node_int(node, "p", 2) == 1 ? SPREAD_L1_NORM : SPREAD_L2_NORM;
    return normalize(call, node, &params, threads_for_row(params.length));
}

bool launch_mean_variance_norm(Call *call, const Node *node) {
    ReduceForm form;
    if (!mean_variance_norm_form(&call->inference, node, &form))
        return false;
    NormParams params = {SPREAD_DEVIATION_PLUS_EPSILON,
                         .starts = layout_of(&form.kept, form.kept_strides),
                         .members = layout_of(&form.reduced, form.reduced_strides),
                         .groups = shape_count(&form.kept),
                         .length = shape_count(&form.reduced),
                         .epsilon = node_float(node, "epsilon", 1e-9F)};
    return normalize(call, node, &params, threads_for_row(params.length));
}

ChannelStatistics statistics_of(Call *call, const Node *node, float epsilon) {
    return (ChannelStatistics){call_input(call, node, 1), call_input(call, node, 2),
                               call_input(call, node, 3), call_input(call, node, 4), epsilon};
}

static Channels channels_of(Call *call, const Node *node, const Lines *lines) {
    return (Channels){call_input(call, node, 0), call_output(call, node, 0),
                      call_output_count(call, node), lines->length, lines->inner};
}

static bool train_batch_norm(Call *call, const Node *node, const BatchNormForm *form) {
    const Lines *lines = &form->channels;
    Layout by_channel = {3, {lines->outer, lines->length, lines->inner}, {0, 1, 0}};
    NormParams params = group_lines(lines, true);
    params.running = statistics_of(call, node, form->epsilon);
    params.epsilon = form->epsilon;
    params.momentum = form->momentum;
    params.scale = (Operand){params.running.scale, by_channel};
    params.bias = (Operand){params.running.bias, by_channel};
    params.mean = call_output(call, node, 1);
    params.variance = call_output(call, node, 2);
    return normalize(call, node, &params, threads_for_row(params.length));
}

bool launch_batch_norm(Call *call, const Node *node) {
    BatchNormForm form;
    if (!batch_norm_form(&call->inference, node, &form))
        return false;
    if (form.training)
        return train_batch_norm(call, node, &form);
    BatchNormParams params = {channels_of(call, node, &form.channels),
                              statistics_of(call, node, form.epsilon)};
    return call_each(call, KERNEL_normalize_channels, params.data.count, &params);
}

bool launch_lrn(Call *call, const Node *node) {
    LrnForm form = lrn_form(&call->inference, node);
    LocalResponseParams params = {channels_of(call, node, &form.channels), form.before, form.after,
                                  form.alpha / (float)form.size,           form.bias,   form.beta};
    return call_each(call, KERNEL_normalize_locally, params.data.count, &params);
}

bool launch_dropout(Call *call, const Node *node) {
    ValueId ratio = node_input(node, 1);
    ValueId training = node_input(node, 2);
    if ((training != NO_VALUE && !call_download(call, training)) ||
        (ratio != NO_VALUE && !call_download(call, ratio)))
        return false;
    if (training != NO_VALUE && tensor_integer(call_tensor(call, training), 0) &&
        (ratio == NO_VALUE || tensor_real(call_tensor(call, ratio), 0) != 0))
        return FAIL(call->inference.status, STATUS_UNSUPPORTED,
                    "there is no kernel for a Dropout that drops elements at random");
    ValueId mask = node_output(node, 1);
    return launch_view(call, node) &&
           (mask == NO_VALUE ||
            copy_out(call, operand_repeating(call_scalar(call, call_tensor(call, mask)->dtype, 1)),
                     0, call_output(call, node, 1), call_output_count(call, node)));
}
