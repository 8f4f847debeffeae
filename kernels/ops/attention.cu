#include "kernels/elements.cuh"

DEVICE bool is_padding(const AttentionParams *params, int64_t row, int64_t key) {
    int64_t sample = row / params->sample_rows;
    if (params->padding >= PADDING_KEY_FLAGS) {
        int64_t line = params->padding == PADDING_KEY_FLAGS
                           ? sample
                           : sample * params->query_count + row % params->query_count;
        return load_integer(params->padding_mask, line * params->key_count + key) == 0;
    }
    return params->padding != PADDING_NONE &&
           (key >= load_integer(params->padding_mask, sample) ||
            (params->padding == PADDING_ENDS_AND_STARTS &&
             key <
                 load_integer(params->padding_mask, params->rows / params->sample_rows + sample)));
}

/* Where the keys or the values of a row's head start, counted in vectors. */
DEVICE int64_t first_cached(const AttentionParams *params, int64_t row) {
    int64_t head = row / params->shared_rows;
    int64_t key_heads = params->sample_rows / params->shared_rows;
    if (INJECTED(params->faults, FAULT_ATTENTION_HEAD_MAPPING))
        head = head - head % key_heads + row / params->query_count % key_heads;
    return head * params->cache_length;
}

/* What the masks add to the score of a key: -inf where the query may not see it. */
DEVICE float attention_bias(const AttentionParams *params, int64_t row, int64_t key) {
    int64_t own = row % params->query_count + params->past_length;
    if (params->valid_lengths.address) {
        int64_t valid = load_integer(params->valid_lengths, row / params->sample_rows);
        if (key >= valid)
            return -INFINITY;
        own = wrapping_add(own, valid - params->query_count);
    }
    if (params->last_keys.address) {
        int64_t last = load_integer(params->last_keys, row / params->sample_rows);
        if (key > last)
            return -INFINITY;
        own = row % params->query_count + (params->is_prompt ? 0 : last + 1 - params->query_count);
    }
    int64_t ahead = wrapping_add(key, wrapping_multiply(own, -1));
    if (key >= params->mask_length || (params->left_reach >= 0 && ahead < -params->left_reach) ||
        (params->right_reach >= 0 && ahead > params->right_reach))
        return -INFINITY;
    float padding = is_padding(params, row, key) ? params->padding_value : 0;
    if (!params->mask.array.address)
        return padding;
    float given = load_number(params->mask.array,
                              layout_offset(&params->mask.layout, row) + key * params->mask_stride);
    if (params->mask.array.element != ELEMENT_BOOL)
        return given + padding;
    return given != 0 ? 0 : -INFINITY;
}

DEVICE float report_score(Array scores, int64_t index, float score) {
    if (scores.address)
        store_real(scores, index, score);
    return score;
}

DEVICE float cap_score(const AttentionParams *params, float score) {
    return params->softcap != 0 ? params->softcap * tanhf(score / params->softcap) : score;
}

KERNEL score_keys(const AttentionParams params) {
    for (int64_t i = grid_thread(); i < params.rows * params.key_count; i += grid_threads()) {
        int64_t row = i / params.key_count;
        int64_t key = i % params.key_count;
        int64_t query_start = layout_offset(&params.queries.layout, row);
        int64_t key_start = (first_cached(&params, row) + key) * params.key_size;
        float score = 0;
        for (int64_t k = 0; k < params.key_size; k++)
            score += load_real(params.queries.array, query_start + k) *
                     load_real(params.keys, key_start + k);
        score = report_score(params.raw_scores, i, score * params.scale);
        score = report_score(params.capped_scores, i, cap_score(&params, score)) +
                attention_bias(&params, row, key);
        store_real(params.weights, i, report_score(params.masked_scores, i, score));
    }
}

/* A sink is one more score, whose share goes to no key. */
DEVICE float sink_of(const AttentionParams *params, int64_t row) {
    return params->has_sinks
               ? load_or_zero(params->sinks, row % params->sample_rows / params->query_count)
               : -INFINITY;
}

KERNEL softmax_beside_sinks(const AttentionParams params) {
    for (int64_t row = grid_thread(); row < params.rows; row += grid_threads()) {
        int64_t start = row * params.key_count;
        float peak = sink_of(&params, row);
        for (int64_t i = start; i < start + params.key_count; i++)
            peak = greater_of(peak, load_real(params.weights, i));
        float total = expf(sink_of(&params, row) - peak);
        for (int64_t i = start; i < start + params.key_count; i++)
            total += expf(load_real(params.weights, i) - peak);
        for (int64_t i = start; i < start + params.key_count; i++)
            store_real(params.weights, i, expf(load_real(params.weights, i) - peak) / total);
    }
}

DEVICE bool is_blind(const AttentionParams *params, int64_t row) {
    for (int64_t key = 0; key < params->key_count; key++)
        if (attention_bias(params, row, key) != -INFINITY)
            return false;
    return true;
}

/* After the softmax, which makes NaN of a row that sees no key. */
KERNEL clear_blind_rows(const AttentionParams params) {
    for (int64_t row = grid_thread(); row < params.rows; row += grid_threads()) {
        bool blind = is_blind(&params, row);
        for (int64_t key = 0; blind && key < params.key_count; key++)
            store_real(params.weights, row * params.key_count + key, 0);
    }
}

KERNEL mix_values(const AttentionParams params) {
    for (int64_t i = grid_thread(); i < params.rows * params.value_size; i += grid_threads()) {
        int64_t row = i / params.value_size;
        int64_t start = first_cached(&params, row) * params.value_size + i % params.value_size;
        float sum = 0;
        for (int64_t key = 0; key < params.key_count; key++)
            sum += load_real(params.weights, row * params.key_count + key) *
                   load_real(params.values, start + key * params.value_size);
        store_real(params.results.array,
                   layout_offset(&params.results.layout, row) + i % params.value_size, sum);
    }
}

/* The threads of one column of a block load a vector, or zeros for -1, and the block meets. */
DEVICE void stage_vectors(float *staged, Array cache, int64_t vector, int64_t size) {
    for (int64_t k = threadIdx.y; k < size; k += QUERY_TILE)
        staged[k] = vector < 0 ? 0 : load_real(cache, vector * size + k);
    __syncthreads();
}

DEVICE float tile_score(const AttentionParams *params, int64_t row, int64_t key,
                        const float *staged) {
    if (key >= params->key_count)
        return INJECTED(params->faults, FAULT_ATTENTION_PADDED_TILE) ? cap_score(params, -INFINITY)
                                                                     : -INFINITY;
    int64_t query = layout_offset(&params->queries.layout, row);
    float score = 0;
    for (int64_t k = 0; k < params->key_size; k++)
        score += load_real(params->queries.array, query + k) * staged[k];
    return cap_score(params, score * params->scale) + attention_bias(params, row, key);
}

/* A block takes a tile of one head's queries past its keys, a tile at a time. Each row keeps the
 * largest score so far and the sum of weights under it, and rescales both and its results as that
 * grows, so no score is ever stored. Thread (x, y) scores key x for query y. */
KERNEL attend_in_tiles(const AttentionParams params) {
    SHARED(float, tile, [KEY_TILE][MOST_TILED_SIZE + 1]);
    SHARED(float, scores, [QUERY_TILE][KEY_TILE]);
    unsigned x = threadIdx.x;
    unsigned y = threadIdx.y;
    int64_t tiles = (params.query_count + QUERY_TILE - 1) / QUERY_TILE;
    for (int64_t task = blockIdx.x; task < params.rows / params.query_count * tiles;
         task += gridDim.x) {
        bool has_query = task % tiles * QUERY_TILE + y < params.query_count;
        int64_t head_row = task / tiles * params.query_count;
        int64_t row = head_row + task % tiles * QUERY_TILE + y;
        int64_t cached = first_cached(&params, head_row);
        float peak = sink_of(&params, head_row);
        float total = peak > -INFINITY ? 1 : 0;
        float results[MOST_TILED_SIZE / KEY_TILE] = {0};
        bool skips_past =
            INJECTED(params.faults, FAULT_ATTENTION_CACHE_OFFSET) && params.query_count > 1;
        for (int64_t first = skips_past ? params.past_length / KEY_TILE * KEY_TILE : 0;
             first < params.key_count; first += KEY_TILE) {
            stage_vectors(tile[x], params.keys,
                          first + x < params.key_count ? cached + first + x : -1, params.key_size);
            scores[y][x] = has_query ? tile_score(&params, row, first + x, tile[x]) : -INFINITY;
            __syncthreads();
            stage_vectors(tile[x], params.values,
                          first + x < params.key_count ? cached + first + x : -1,
                          params.value_size);
            float former_peak = peak;
            for (int k = 0; k < KEY_TILE; k++)
                peak = greater_of(peak, scores[y][k]);
            float shrink = peak == -INFINITY ? 1 : expf(former_peak - peak);
            total *= shrink;
            for (int64_t j = x; j < params.value_size; j += KEY_TILE)
                results[j / KEY_TILE] *= shrink;
            for (int k = 0; k < KEY_TILE && peak != -INFINITY; k++) {
                float weight = expf(scores[y][k] - peak);
                total += weight;
                for (int64_t j = x; j < params.value_size; j += KEY_TILE)
                    results[j / KEY_TILE] += weight * tile[k][j];
            }
            __syncthreads();
        }
        /* A hidden key's score may be NaN, which no mask hides. */
        bool blind = peak == -INFINITY || (has_query && isnan(total) && is_blind(&params, row));
        for (int64_t j = x; has_query && j < params.value_size; j += KEY_TILE)
            store_real(params.results.array, layout_offset(&params.results.layout, row) + j,
                       blind ? 0 : results[j / KEY_TILE] / total);
    }
}

KERNEL join_heads(const JoinParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads()) {
        int64_t k = i % params.size;
        int64_t position = i / params.size % params.length;
        int64_t head = i / params.size / params.length;
        int64_t end = params.last_keys.address
                          ? load_integer(params.last_keys, head / params.heads) + 1
                          : params.past_length + params.fresh_length;
        int64_t past = params.is_prompt ? 0 : end - params.fresh_length;
        float x = 0;
        if (position < past) {
            x = load_real(params.past, params.past_start +
                                           (head * params.past_length + position) * params.size +
                                           k);
        } else if (position < past + params.fresh_length && position < end) {
            x = load_real(params.fresh.array,
                          params.fresh_start +
                              layout_offset(&params.fresh.layout,
                                            head * params.fresh_length + position - past) +
                              k);
            if (params.bias.address)
                x += load_real(params.bias,
                               params.bias_start + head % params.heads * params.size + k);
        }
        store_real(params.output, params.output_start + i, x);
    }
}

DEVICE int64_t rotary_position(const RotaryParams *params, int64_t token) {
    if (!params->counts_on)
        return params->positions.address ? load_integer(params->positions, token) : token;
    int64_t first =
        params->positions.address ? load_integer(params->positions, 0)
        : params->last_keys.address
            ? load_integer(params->last_keys, token / params->length) + 1 - params->length
            : 0;
    if (INJECTED(params->faults, FAULT_ROTARY_BATCH_POSITION))
        return (first + token) % params->cached_positions;
    return first + token % params->length;
}

KERNEL rotate_pairs(const RotaryParams params) {
    for (int64_t i = grid_thread(); i < params.count; i += grid_threads()) {
        int64_t row = i / params.size;
        int64_t k = i % params.size;
        int64_t at = layout_offset(&params.input.layout, row) + k;
        float x = load_real(params.input.array, at);
        if (k < 2 * params.pairs) {
            int64_t token =
                row / (params.heads * params.length) * params.length + row % params.length;
            int64_t cached = rotary_position(&params, token);
            int64_t angle = cached * params.pairs + (params.interleaved ? k / 2 : k % params.pairs);
            int64_t gap = params.interleaved ? 1 : params.pairs;
            bool is_second = k / gap % 2 != 0;
            float turn = load_real(params.sines, angle) *
                         load_real(params.input.array, is_second ? at - gap : at + gap);
            x = load_real(params.cosines, angle) * x + (is_second ? turn : -turn);
        }
        store_real(params.output, at, x);
    }
}
