/* Parameters of the attentions and of RotaryEmbedding. A row is one head's vector at one position,
 * and rows are counted through [batch, heads, positions]. */
#pragma once

#include "kernels/params.h"

typedef struct {
    Operand queries; /* by row */
    Operand results;
    Array keys; /* [batch, key heads, key_count, key_size], the past ones first */
    Array values;
    Array weights; /* float32 [rows, key_count] */
    int64_t rows;
    int64_t sample_rows;
    int64_t query_count;
    int64_t shared_rows; /* the adjacent rows that use one head of keys */
    int64_t key_count;
    int64_t key_size;
    int64_t value_size;
    float scale;
    float softcap;
    Operand mask; /* by row; may be left out */
    int64_t mask_stride;
    int64_t mask_length;
    Array valid_lengths; /* may be left out */
    int64_t past_length;
    int64_t left_reach; /* the keys that a query sees beside its own; -1 for all */
    int64_t right_reach;
    Array raw_scores; /* each like `weights`, or left out */
    Array capped_scores;
    Array masked_scores;
    Array last_keys;      /* by sample, where each has its own number of keys; may be left out */
    bool is_prompt;       /* then none of them is past */
    int64_t cache_length; /* of `keys` and `values` */
    Padding padding;
    Array padding_mask;
    float padding_value;
    bool has_sinks;
    Array sinks; /* by head; zeros if left out */
    FaultSet faults;
} AttentionParams;

enum { QUERY_TILE = 4, KEY_TILE = 16, MOST_TILED_SIZE = 128 };

/* Fills [batch, heads, length, size] with the past vectors, the fresh ones and then zeros. */
typedef struct {
    Operand fresh; /* by row */
    int64_t fresh_start;
    int64_t fresh_length;
    Array bias; /* may be left out */
    int64_t bias_start;
    Array past;
    int64_t past_start;
    int64_t past_length;
    Array last_keys; /* as above */
    bool is_prompt;
    Array output;
    int64_t output_start;
    int64_t count;
    int64_t heads;
    int64_t length;
    int64_t size;
} JoinParams;

typedef struct {
    Operand input; /* by row */
    Array output;
    Array cosines;
    Array sines;
    Array positions; /* may be left out */
    int64_t count;
    int64_t heads;
    int64_t length;
    int64_t size;
    int64_t pairs;
    bool interleaved;
    bool counts_on;  /* from the first of `positions`, or else from a sample's past */
    Array last_keys; /* of samples that have a past; may be left out */
    int64_t cached_positions;
    FaultSet faults;
} RotaryParams;
