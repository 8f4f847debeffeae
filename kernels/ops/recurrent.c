#include "graph/ops/recurrent.h"
#include "graph/ops/cache.h"
#include "kernels/launchers.h"

bool launch_recurrent(Call *call, const Node *node) {
    static const Function functions[ACTIVATION_KINDS] = {
        [ACTIVATION_SIGMOID] = FUNCTION_SIGMOID,
        [ACTIVATION_TANH] = FUNCTION_TANH,
        [ACTIVATION_RELU] = FUNCTION_RELU,
        [ACTIVATION_SOFTSIGN] = FUNCTION_SOFTSIGN,
        [ACTIVATION_SOFTPLUS] = FUNCTION_SOFTPLUS,
        [ACTIVATION_LEAKY_RELU] = FUNCTION_LEAKY_RELU,
        [ACTIVATION_THRESHOLDED_RELU] = FUNCTION_THRESHOLDED_RELU,
        [ACTIVATION_ELU] = FUNCTION_ELU,
        [ACTIVATION_HARD_SIGMOID] = FUNCTION_HARD_SIGMOID,
        [ACTIVATION_AFFINE] = FUNCTION_AFFINE,
        [ACTIVATION_SCALED_TANH] = FUNCTION_SCALED_TANH};
    RecurrentForm form;
    if (!recurrent_form(&call->inference, node, &form) ||
        !check_positions(call, node, RECURRENT_LENGTHS, form.steps + 1))
        return false;
    int64_t tasks = form.directions * form.batch;
    RecurrentParams params = {
        form,
        .input = call_input(call, node, 0),
        call_input(call, node, 1),
        call_input(call, node, 2),
        call_input(call, node, RECURRENT_BIAS),
        call_input(call, node, RECURRENT_LENGTHS),
        {call_input(call, node, RECURRENT_HIDDEN), call_input(call, node, RECURRENT_CELL)},
        call_input(call, node, RECURRENT_PEEPHOLES),
        call_output(call, node, 0),
        {call_output(call, node, 1), call_output(call, node, 2)},
        call_scratch(call, DTYPE_FLOAT32, 3 * tasks * form.hidden)};
    for (int i = 0; i < 6; i++) {
        const Activation *activation = &form.activations[i / 3][i % 3];
        params.activations[i / 3][i % 3] =
            (Formula){functions[activation->kind], activation->alpha, activation->beta};
    }
    return call_blocks(call, KERNEL_run_cells, tasks, block_for_row(form.hidden), &params);
}

bool launch_reverse_sequence(Call *call, const Node *node) {
    const Shape *shape = call_output_shape(call, node);
    int time_axis = (int)node_int(node, "time_axis", 0);
    int64_t strides[MAX_RANK];
    shape_strides(shape, strides);
    ReverseParams params = {call_input(call, node, 0), call_output(call, node, 0),
                            call_input(call, node, 1), shape_count(shape),
                            shape->dims[time_axis],    strides[time_axis],
                            shape->dims[!time_axis],   strides[!time_axis]};
    return check_positions(call, node, 1, params.steps + 1) &&
           call_each(call, KERNEL_reverse_prefixes, params.count, &params);
}

bool launch_causal_conv(Call *call, const Node *node) {
    const int64_t *input = call_input_shape(call, node, 0)->dims;
    CausalConvParams params = {
        call_input(call, node, 0),
        call_input(call, node, 1),
        call_input(call, node, 2),
        call_input(call, node, 3),
        call_output(call, node, 0),
        call_output(call, node, 1),
        input[0] * input[1],
        input[1],
        input[2],
        call_input_shape(call, node, 1)->dims[2],
        node_int(node, "dilation", 1),
        {node_choice(node, "activation") ? FUNCTION_SWISH : FUNCTION_NONE, 1}};
    return call_each(call, KERNEL_convolve_causally,
                     params.rows * (params.length + (params.kernel - 1) * params.dilation),
                     &params);
}

bool launch_linear_attention(Call *call, const Node *node) {
    LinearAttentionForm form;
    if (!linear_attention_form(&call->inference, node, &form))
        return false;
    int64_t columns = form.batch * form.state_heads * form.value_size;
    LinearAttentionParams params = {form,
                                    call_input(call, node, 0),
                                    call_input(call, node, 1),
                                    call_input(call, node, 2),
                                    call_input(call, node, 3),
                                    call_input(call, node, 4),
                                    call_input(call, node, 5),
                                    call_output(call, node, 0),
                                    call_output(call, node, 1),
                                    call_output(call, node, 2),
                                    call_scratch(call, DTYPE_FLOAT32, columns * form.key_size)};
    return call_each(call, KERNEL_attend_linearly, columns, &params);
}

bool launch_tensor_scatter(Call *call, const Node *node) {
    CacheForm form = cache_form(&call->inference, node);
    CacheParams params = {call_input(call, node, 0),
                          call_input(call, node, 1),
                          call_input(call, node, 2),
                          call_output(call, node, 0),
                          call_output_count(call, node),
                          form.lines.length,
                          form.lines.inner,
                          form.written,
                          form.sample_rows};
    return check_positions(call, node, 2,
                           form.is_circular ? INT64_MAX : params.length - form.written + 1) &&
           call_each(call, KERNEL_update_cache, params.count, &params);
}
