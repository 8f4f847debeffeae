#include "graph/ops/fused_attention.h"
#include "kernels/launchers.h"

/* Over [batch, heads, length]. */
static Layout rows_layout(const Heads *heads) {
    int64_t strides[MAX_RANK] = {heads->batch_stride, heads->head_stride, heads->position_stride};
    return layout_of(&(Shape){3, {heads->batch, heads->heads, heads->length}}, strides);
}

/* Of a join that has no past yet. */
static JoinParams join_params(Array fresh, const Heads *heads, int64_t length) {
    return (JoinParams){{fresh, rows_layout(heads)},
                        heads->start,
                        heads->length,
                        .count = heads->batch * heads->heads * length * heads->size,
                        heads->heads,
                        length,
                        heads->size};
}

static AttentionParams attention_params(Call *call, const Node *node, const Heads *query,
                                        const Heads *key, const Heads *result) {
    return (AttentionParams){
        .results = {call_output(call, node, 0), rows_layout(result)},
        .rows = query->batch * query->heads * query->length,
        .sample_rows = query->heads * query->length,
        .query_count = query->length,
        .shared_rows = query->heads / key->heads * query->length,
        .key_size = key->size,
        .value_size = result->size,
        .faults = call->faults,
    };
}

/* `shares` is where the normalized scores are wanted, if they are. */
static bool attend(Call *call, AttentionParams *params, Array shares) {
    bool shows_scores = shares.address || params->raw_scores.address ||
                        params->capped_scores.address || params->masked_scores.address;
    bool fits_tiles = params->key_size <= MOST_TILED_SIZE && params->value_size <= MOST_TILED_SIZE;
    if (params->rows == 0)
        return true;
    if (fits_tiles && !shows_scores && params->key_count > KEY_TILE / 4)
        return call_blocks(call, KERNEL_attend_in_tiles,
                           params->rows / params->query_count *
                               divide_up(params->query_count, QUERY_TILE),
                           (Dim3){KEY_TILE, QUERY_TILE, 1}, params);
    int64_t scores = params->rows * params->key_count;
    params->weights = call_scratch(call, DTYPE_FLOAT32, scores);
    SoftmaxParams softmax = {params->weights, params->weights, scores > 0 ? params->rows : 0,
                             params->key_count, 1};
    return call_each(call, KERNEL_score_keys, scores, params) &&
           (params->has_sinks ? call_each(call, KERNEL_softmax_beside_sinks, params->rows, params)
                              : softmax_rows(call, &softmax, threads_for_row(params->key_count))) &&
           call_each(call, KERNEL_clear_blind_rows, params->rows, params) &&
           call_each(call, KERNEL_mix_values, params->rows * params->value_size, params) &&
           (!shares.address || convert_array(call, params->weights, shares, scores));
}

/* Puts the past and the new keys or values, which are input `position`, in the output of that
 * position or else in scratch. */
static bool join_cache(Call *call, const Node *node, size_t position, const Heads *fresh,
                       int64_t past_length, Array *cache) {
    JoinParams params =
        join_params(call_input(call, node, position), fresh, past_length + fresh->length);
    params.past = call_input(call, node, ATTENTION_PAST_KEY + position - 1);
    params.past_length = past_length;
    *cache = params.output = call_output_or_scratch(
        call, node, position, call_input_dtype(call, node, position), params.count);
    return call_each(call, KERNEL_join_heads, params.count, &params);
}

bool launch_attention(Call *call, const Node *node) {
    AttentionForm form;
    if (!attention_form(&call->inference, node, &form))
        return false;
    Shape rows = shape_without_axis(&form.scores, 3);
    Array reports[SCORES_NORMALIZED + 1] = {0};
    reports[form.stage] = call_output(call, node, 3);
    AttentionParams params = attention_params(call, node, &form.query, &form.key, &form.result);
    params.queries = (Operand){call_input(call, node, 0), rows_layout(&form.query)};
    params.cache_length = params.key_count = form.scores.dims[3];
    params.scale = (float)form.scale;
    params.softcap = form.softcap;
    params.mask =
        (Operand){call_input(call, node, ATTENTION_MASK), layout_of(&rows, form.mask_strides)};
    params.mask_stride = form.mask_strides[3];
    params.mask_length = form.mask_length;
    params.valid_lengths = call_input(call, node, ATTENTION_VALID_LENGTHS);
    params.past_length = form.past_length;
    params.left_reach = form.left_window;
    params.right_reach = form.causal ? 0 : form.right_window;
    params.raw_scores = reports[SCORES_RAW];
    params.capped_scores = reports[SCORES_CAPPED];
    params.masked_scores = reports[SCORES_MASKED];
    return join_cache(call, node, 1, &form.key, form.past_length, &params.keys) &&
           join_cache(call, node, 2, &form.value, form.past_length, &params.values) &&
           attend(call, &params, reports[SCORES_NORMALIZED]);
}

static bool check_rotary_positions(Call *call, const Node *node, size_t position,
                                   const RotaryParams *params) {
    return check_positions(call, node, position,
                           params->cached_positions - (params->counts_on ? params->length - 1 : 0));
}

bool launch_rotary(Call *call, const Node *node) {
    RotaryForm form;
    if (!rotary_form(&call->inference, node, &form))
        return false;
    RotaryParams params = {{call_input(call, node, 0), rows_layout(&form.input)},
                           call_output(call, node, 0),
                           call_input(call, node, form.cosines),
                           call_input(call, node, form.cosines + 1),
                           call_input(call, node, form.positions),
                           call_output_count(call, node),
                           form.input.heads,
                           form.input.length,
                           form.input.size,
                           form.pairs,
                           form.interleaved,
                           form.counts_on,
                           .cached_positions = form.cached_positions,
                           call->faults};
    return check_rotary_positions(call, node, form.positions, &params) &&
           call_each(call, KERNEL_rotate_pairs, params.count, &params);
}

/* Gives the new queries, keys or values as dense float32, with their bias and their rotation. */
static bool prepare_heads(Call *call, const Node *node, const FusedAttentionForm *form,
                          size_t which, Array projection, Array *dense) {
    const HeadSource *source = &form->sources[which];
    const Heads *heads = &source->heads;
    JoinParams join =
        join_params(projection.address ? projection : call_input(call, node, source->position),
                    heads, heads->length);
    join.bias = source->bias_start < 0 ? (Array){NULL} : call_input(call, node, 3);
    join.bias_start = source->bias_start;
    *dense = join.output = call_scratch(call, DTYPE_FLOAT32, join.count);
    if (!call_each(call, KERNEL_join_heads, join.count, &join))
        return false;
    if (form->pairs == 0 || which == 2)
        return true;
    Array positions = call_input(call, node, GROUPED_POSITIONS);
    RotaryParams rotary = {{*dense, {1, {join.count / heads->size}, {heads->size}}},
                           call_scratch(call, DTYPE_FLOAT32, join.count),
                           call_input(call, node, GROUPED_COSINES),
                           call_input(call, node, GROUPED_SINES),
                           positions,
                           join.count,
                           heads->heads,
                           heads->length,
                           heads->size,
                           form->pairs,
                           node_int(node, "rotary_interleaved", 0) != 0,
                           !positions.address,
                           form->is_prompt ? (Array){NULL}
                                           : call_input(call, node, GROUPED_LAST_KEYS),
                           call_input_shape(call, node, GROUPED_COSINES)->dims[0],
                           call->faults};
    *dense = rotary.output;
    return check_rotary_positions(call, node, GROUPED_POSITIONS, &rotary) &&
           call_each(call, KERNEL_rotate_pairs, rotary.count, &rotary);
}

static bool project(Call *call, const Node *node, Array *projection) {
    MatMulForm form;
    if (!matmul_form(&call->inference, node, &form))
        return false;
    *projection = call_scratch(call, DTYPE_FLOAT32, shape_count(&form.output));
    MatMulParams params =
        product_params(&form, call_input(call, node, 0), call_input(call, node, 1), *projection);
    params.bias = operand_of(call, node_input(node, 2), &form.output);
    return run_product(call, &params);
}

/* Attention's one present holds the keys and then the values. */
static bool fill_caches(Call *call, const Node *node, const FusedAttentionForm *form,
                        Array projection, AttentionParams *params) {
    Array stacked = node->op == OP_PROJECTED_ATTENTION ? call_output(call, node, 1) : (Array){NULL};
    for (size_t which = 1; which < 3; which++) {
        const HeadSource *source = &form->sources[which];
        Heads dense = arrange_heads(source->heads, 4);
        Array fresh;
        if (!prepare_heads(call, node, form, which, projection, &fresh))
            return false;
        JoinParams join = join_params(fresh, &dense, form->present_length);
        join.fresh_start = 0;
        join.past = call_input(call, node, source->past);
        join.past_start = source->past_start;
        join.past_length = form->past_length;
        join.last_keys = params->last_keys;
        join.is_prompt = form->is_prompt;
        join.output = stacked.address
                          ? call_scratch(call, DTYPE_FLOAT32, join.count)
                          : call_output_or_scratch(call, node, which, DTYPE_FLOAT32, join.count);
        *(which == 1 ? &params->keys : &params->values) = join.output;
        if (!call_each(call, KERNEL_join_heads, join.count, &join))
            return false;
        join.output = stacked;
        join.output_start = which == 2 ? join.count : 0;
        if (stacked.address && !call_each(call, KERNEL_join_heads, join.count, &join))
            return false;
    }
    return true;
}

static bool check_last_keys(Call *call, const Node *node, const FusedAttentionForm *form) {
    if (!check_positions(call, node, GROUPED_LAST_KEYS, form->keys))
        return false;
    const Tensor *last_keys = call_tensor(call, node_input(node, GROUPED_LAST_KEYS));
    for (int64_t sample = 0; !form->is_prompt && sample < form->result.batch; sample++)
        if (tensor_integer(last_keys, sample) + 1 < form->result.length)
            return FAIL(call->inference.status, STATUS_REJECTED,
                        "seqlens_k leaves no room for the new tokens");
    return true;
}

bool launch_fused_attention(Call *call, const Node *node) {
    FusedAttentionForm form;
    Array projection = {NULL};
    bool is_grouped = node->op == OP_GROUPED_ATTENTION;
    if (!fused_attention_form(&call->inference, node, &form) ||
        (is_grouped && !check_last_keys(call, node, &form)) ||
        (node->op == OP_PROJECTED_ATTENTION && !project(call, node, &projection)))
        return false;
    const Heads *query = &form.sources[0].heads;
    AttentionParams params =
        attention_params(call, node, query, &form.sources[1].heads, &form.result);
    params.queries.layout = (Layout){1, {params.rows}, {query->size}};
    params.mask_length = params.key_count = form.keys;
    params.cache_length = form.present_length;
    params.scale = (float)form.scale;
    params.softcap = form.softcap;
    params.mask = (Operand){
        call_input(call, node, op_operand_named(node->op, "attention_bias")),
        layout_of(&(Shape){3, {query->batch, query->heads, query->length}}, form.bias_strides)};
    params.mask_stride = form.bias_strides[3];
    params.past_length = form.keys - form.sources[1].heads.length;
    params.left_reach = form.window < 0 ? -1 : form.window - 1;
    params.right_reach = form.causal ? 0 : -1;
    params.last_keys = call_input(call, node, op_operand_named(node->op, "seqlens_k"));
    params.is_prompt = form.is_prompt;
    params.padding = form.padding;
    params.padding_mask = call_input(call, node, form.padding_position);
    params.padding_value = form.padding_value;
    params.has_sinks = form.has_sinks;
    params.sinks = call_input(call, node, op_operand_named(node->op, "head_sink"));
    return prepare_heads(call, node, &form, 0, projection, &params.queries.array) &&
           fill_caches(call, node, &form, projection, &params) &&
           attend(call, &params, (Array){NULL});
}
