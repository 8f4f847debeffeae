#include "graph/ops/attention.h"
#include "kernels/launchers.h"

/* Over [batch, heads, length], and then [size] if `rank` is 4. */
static Layout heads_layout(const Heads *heads, int rank) {
    int64_t strides[MAX_RANK] = {heads_offset(heads, 1, 0, 0), heads->head_stride,
                                 heads->position_stride, 1};
    return layout_of(&(Shape){rank, {heads->batch, heads->heads, heads->length, heads->size}},
                     strides);
}

/* Puts the past and the new keys or values, which are input `position`, in the output of that
 * position or else in scratch. */
static bool join_cache(Call *call, const Node *node, size_t position, const Heads *fresh,
                       int64_t past_length, Array *cache) {
    Shape part = {4, {fresh->batch, fresh->heads, past_length + fresh->length, fresh->size}};
    int64_t strides[MAX_RANK];
    shape_strides(&part, strides);
    *cache = node_output(node, position) != NO_VALUE
                 ? call_output(call, node, position)
                 : call_scratch(call, call_tensor(call, node_input(node, position))->dtype,
                                shape_count(&part));
    part.dims[2] = past_length;
    CopyParams past = {{call_input(call, node, ATTENTION_PAST_KEY + position - 1),
                        layout_dense(shape_count(&part))},
                       0,
                       {*cache, layout_of(&part, strides)},
                       0,
                       shape_count(&part)};
    part.dims[2] = fresh->length;
    CopyParams present = {{call_input(call, node, position), heads_layout(fresh, 4)},
                          0,
                          {*cache, layout_of(&part, strides)},
                          past_length * fresh->size,
                          shape_count(&part)};
    return call_each(call, KERNEL_copy_strided, past.count, &past) &&
           call_each(call, KERNEL_copy_strided, present.count, &present);
}

bool launch_attention(Call *call, const Node *node) {
    AttentionForm form;
    if (!attention_form(&call->inference, node, &form))
        return false;
    const Heads *query = &form.query;
    int64_t scores = shape_count(&form.scores);
    Shape rows = {3, {query->batch, query->heads, query->length}};
    Array reports[SCORES_NORMALIZED + 1] = {0};
    reports[form.stage] = call_output(call, node, 3);
    AttentionParams params = {
        .queries = {call_input(call, node, 0), heads_layout(query, 3)},
        .results = {call_output(call, node, 0), heads_layout(&form.result, 3)},
        .weights = call_scratch(call, DTYPE_FLOAT32, scores),
        .rows = shape_count(&rows),
        .sample_rows = query->heads * query->length,
        .query_count = query->length,
        .shared_rows = query->heads / form.key.heads * query->length,
        .key_count = form.scores.dims[3],
        .key_size = form.key.size,
        .value_size = form.value.size,
        .scale = (float)form.scale,
        .softcap = form.softcap,
        .mask = {call_input(call, node, ATTENTION_MASK), layout_of(&rows, form.mask_strides)},
        .mask_stride = form.mask_strides[3],
        .mask_length = form.mask_length,
        .valid_lengths = call_input(call, node, ATTENTION_VALID_LENGTHS),
        .past_length = form.past_length,
        .left_reach = form.left_window,
        .right_reach = form.causal ? 0 : form.right_window,
        .raw_scores = reports[SCORES_RAW],
        .capped_scores = reports[SCORES_CAPPED],
        .masked_scores = reports[SCORES_MASKED],
    };
    SoftmaxParams softmax = {params.weights, params.weights, scores > 0 ? params.rows : 0,
                             params.key_count, 1};
    return join_cache(call, node, 1, &form.key, form.past_length, &params.keys) &&
           join_cache(call, node, 2, &form.value, form.past_length, &params.values) &&
           call_each(call, KERNEL_score_keys, scores, &params) &&
           softmax_rows(call, &softmax, threads_for_row(params.key_count)) &&
           call_each(call, KERNEL_clear_blind_rows, params.rows, &params) &&
           call_each(call, KERNEL_mix_values, params.rows * params.value_size, &params) &&
           (!reports[SCORES_NORMALIZED].address ||
            convert_array(call, params.weights, reports[SCORES_NORMALIZED], scores));
}

bool launch_rotary(Call *call, const Node *node) {
    RotaryForm form;
    if (!rotary_form(&call->inference, node, &form) ||
        (node_input(node, 3) != NO_VALUE &&
         !check_indices(call, node_input(node, 3), &form.cached_positions, 1, false)))
        return false;
    RotaryParams params = {{call_input(call, node, 0), heads_layout(&form.input, 3)},
                           call_output(call, node, 0),
                           call_input(call, node, 1),
                           call_input(call, node, 2),
                           call_input(call, node, 3),
                           call_output_count(call, node),
                           form.input.heads,
                           form.input.length,
                           form.input.size,
                           form.pairs,
                           form.interleaved};
    return call_each(call, KERNEL_rotate_pairs, params.count, &params);
}
