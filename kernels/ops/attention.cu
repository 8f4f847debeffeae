#include "kernels/elements.cuh"

/* What the masks add to the score of a key: -inf where the query may not see it. */
DEVICE float attention_bias(const AttentionParams *params, int64_t row, int64_t key) {
    int64_t own = row % params->query_count + params->past_length;
    if (params->valid_lengths.address) {
        int64_t valid = load_integer(params->valid_lengths, row / params->sample_rows);
        if (key >= valid)
            return -INFINITY;
        own = wrapping_add(own, valid - params->query_count);
    }
    int64_t ahead = wrapping_add(key, wrapping_multiply(own, -1));
    if (key >= params->mask_length || (params->left_reach >= 0 && ahead < -params->left_reach) ||
        (params->right_reach >= 0 && ahead > params->right_reach))
        return -INFINITY;
    if (!params->mask.array.address)
        return 0;
    float given = load_number(params->mask.array,
                              layout_offset(&params->mask.layout, row) + key * params->mask_stride);
    if (params->mask.array.element != ELEMENT_BOOL)
        return given;
    return given != 0 ? 0 : -INFINITY;
}

DEVICE float report_score(Array scores, int64_t index, float score) {
    if (scores.address)
        store_real(scores, index, score);
    return score;
}

KERNEL score_keys(const AttentionParams params) {
    for (int64_t i = grid_thread(); i < params.rows * params.key_count; i += grid_threads()) {
        int64_t row = i / params.key_count;
        int64_t key = i % params.key_count;
        int64_t query_start = layout_offset(&params.queries.layout, row);
        int64_t key_start = (row / params.shared_rows * params.key_count + key) * params.key_size;
        float score = 0;
        for (int64_t k = 0; k < params.key_size; k++)
            score += load_real(params.queries.array, query_start + k) *
                     load_real(params.keys, key_start + k);
        score = report_score(params.raw_scores, i, score * params.scale);
        if (params.softcap != 0)
            score = params.softcap * tanhf(score / params.softcap);
        score = report_score(params.capped_scores, i, score) + attention_bias(&params, row, key);
        store_real(params.weights, i, report_score(params.masked_scores, i, score));
    }
}

/* After the softmax, which makes NaN of a row that sees no key. */
KERNEL clear_blind_rows(const AttentionParams params) {
    for (int64_t row = grid_thread(); row < params.rows; row += grid_threads()) {
        bool blind = true;
        for (int64_t key = 0; blind && key < params.key_count; key++)
            blind = attention_bias(&params, row, key) == -INFINITY;
        for (int64_t key = 0; blind && key < params.key_count; key++)
            store_real(params.weights, row * params.key_count + key, 0);
    }
}

KERNEL mix_values(const AttentionParams params) {
    for (int64_t i = grid_thread(); i < params.rows * params.value_size; i += grid_threads()) {
        int64_t row = i / params.value_size;
        int64_t start =
            row / params.shared_rows * params.key_count * params.value_size + i % params.value_size;
        float sum = 0;
        for (int64_t key = 0; key < params.key_count; key++)
            sum += load_real(params.weights, row * params.key_count + key) *
                   load_real(params.values, start + key * params.value_size);
        store_real(params.results.array,
                   layout_offset(&params.results.layout, row) + i % params.value_size, sum);
    }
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
            int64_t cached =
                params.positions.address ? load_integer(params.positions, token) : token;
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
