#include "graph/ops/blocked.h"
#include "kernels/launchers.h"

bool launch_nbits(Call *call, const Node *node) {
    NBitsForm form;
    if (!nbits_form(&call->inference, node, &form))
        return false;
    bool fills_warps = form.depth * form.bits >= (int64_t)32 * WARP_THREADS;
    NBitsParams params = {form,
                          call_input(call, node, 0),
                          call_input(call, node, 1),
                          call_input(call, node, NBITS_SCALES),
                          call_input(call, node, NBITS_ZERO_POINTS),
                          call_input(call, node, NBITS_BIAS),
                          call_output(call, node, 0),
                          fills_warps ? WARP_THREADS : 1,
                          call->faults};
    return call_each(call, KERNEL_multiply_packed, form.rows * form.columns * params.lanes,
                     &params);
}

bool launch_table(Call *call, const Node *node) {
    TableParams params = {.levels = widened_input(call, node, 0),
                          call_input(call, node, 1),
                          call_input(call, node, 2),
                          call_input(call, node, 3),
                          call_output(call, node, 0),
                          call_output_count(call, node),
                          shape_count(call_input_shape(call, node, 1))};
    return table_form(&call->inference, node, &params.form) &&
           check_indices(call, node_input(node, 1), &params.form.extents[params.form.gather_axis],
                         1, true) &&
           call_each(call, KERNEL_gather_quantized, params.count, &params);
}

bool launch_experts(Call *call, const Node *node) {
    static const Formula activations[] = {[EXPERT_RELU] = {FUNCTION_RELU},
                                          [EXPERT_GELU] = {FUNCTION_GELU, 1},
                                          [EXPERT_SILU] = {FUNCTION_SWISH, 1},
                                          [EXPERT_IDENTITY] = {FUNCTION_NONE}};
    ExpertsForm form;
    if (!experts_form(&call->inference, node, &form))
        return false;
    int64_t choices = form.tokens * form.chosen;
    ExpertsParams params = {form,
                            .activation = form.activation == EXPERT_SWIGLU
                                              ? (Formula){FUNCTION_SWISH, form.alpha}
                                              : activations[form.activation],
                            call_output(call, node, 0),
                            call_scratch(call, DTYPE_INT64, choices),
                            call_scratch(call, DTYPE_FLOAT32, choices),
                            call_scratch(call, DTYPE_FLOAT32, choices * form.units)};
    for (size_t position = 0; position < COUNT_OF(params.operands); position++)
        params.operands[position] = call_input(call, node, position);
    return call_each(call, KERNEL_route_tokens, form.tokens, &params) &&
           call_each(call, KERNEL_expand_tokens, choices * form.units, &params) &&
           call_each(call, KERNEL_mix_experts, form.tokens * form.hidden, &params);
}
