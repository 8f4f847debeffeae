#include "graph/ops/window.h"
#include "graph/ops/norm.h"
#include "kernels/launchers.h"

_Static_assert((int)WINDOW_RANK == (int)MAX_SPATIAL_RANK, "the kernels take any window");

enum { TACTIC_DIRECT, TACTIC_STAGED };

static Windows planes_of(Call *call, const Node *node, Array results, const Shape *output) {
    const Shape *input = call_input_shape(call, node, 0);
    return (Windows){call_input(call, node, 0),
                     results,
                     shape_count(output),
                     output->rank - 2,
                     .input_plane = shape_span(input, 2, input->rank),
                     .output_plane = shape_span(output, 2, output->rank),
                     .taps = 1};
}

Windows windows_of(Call *call, const Node *node, Array output, const WindowForm *form) {
    Windows windows = planes_of(call, node, output, &form->output);
    for (int k = 0; k < windows.rank; k++) {
        windows.axes[k] = form->axes[k];
        if (__builtin_mul_overflow(windows.taps, form->axes[k].kernel, &windows.taps))
            windows.taps = INT64_MAX;
    }
    return windows;
}

int tune_convolution(const Inference *opt, const Node *node) {
    const Shape *output = &opt->facts[node_output(node, 0)].tensor.shape;
    return shape_span(output, 2, output->rank) >= STAGED_THREADS ? TACTIC_STAGED : TACTIC_DIRECT;
}

bool launch_fused_convolution(Call *call, const Chain *chain) {
    const Node *node = chain->nodes[0];
    const Node *last = chain->nodes[chain->length - 1];
    WindowForm form;
    if (!window_form(&call->inference, node, &form))
        return false;
    ConvolutionParams params = {windows_of(call, node, call_output(call, last, 0), &form),
                                node->op == OP_CONV_TRANSPOSE,
                                call_input(call, node, 1),
                                call_input(call, node, 2),
                                form.features,
                                form.groups,
                                form.channels / form.groups};
    params.activation = fused_formula(node);
    params.residual = call_input(call, node, 3);
    for (int k = 1; k < chain->length; k++) {
        BatchNormForm norm;
        if (chain->nodes[k]->op != OP_BATCH_NORM)
            params.activation = formula_of(call, chain->nodes[k]);
        else if (batch_norm_form(&call->inference, chain->nodes[k], &norm))
            params.normalization = statistics_of(call, chain->nodes[k], norm.epsilon);
        else
            return false;
    }
    if (call->tactic == TACTIC_STAGED &&
        params.group_channels * params.windows.taps <= STAGED_WEIGHTS)
        return call_blocks(call, KERNEL_convolve_staged, form.batch * form.features,
                           (Dim3){STAGED_THREADS, 1, 1}, &params);
    return call_each(call, KERNEL_convolve_directly, params.windows.count, &params);
}

bool launch_convolution(Call *call, const Node *node) {
    return launch_fused_convolution(call, &(Chain){{node}, 1});
}

bool launch_pool(Call *call, const Node *node) {
    WindowForm form;
    if (!window_form(&call->inference, node, &form))
        return false;
    PoolParams params = {windows_of(call, node, call_output(call, node, 0), &form),
                         reduction_of(node), form.counts_padding, call_output(call, node, 1),
                         form.column_major};
    return call_each(
        call, params.reduction.combine == COMBINE_MAX ? KERNEL_pool_maxima : KERNEL_pool_sums,
        params.windows.count, &params);
}

bool launch_grid_sample(Call *call, const Node *node) {
    GridForm form;
    if (!grid_form(&call->inference, node, &form))
        return false;
    GridSampleParams params = {planes_of(call, node, call_output(call, node, 0), &form.output),
                               call_input(call, node, 1),
                               form.output.dims[1],
                               form.mode,
                               form.padding,
                               form.aligns_corners};
    for (int k = 0; k < params.windows.rank; k++) {
        params.windows.axes[k].input = call_input_shape(call, node, 0)->dims[k + 2];
        params.windows.taps *= form.mode == GRID_CUBIC ? 4 : 2;
    }
    return call_each(call, KERNEL_sample_grid, params.windows.count, &params);
}
