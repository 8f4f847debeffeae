#include "graph/ops/fused_attention.h"

#include "fuzz/gen/ops/attention.h"

static Node draft_attention(Builder *builder, OpKind op, const Queries *queries) {
    Node node = DRAFT(builder, op, queries->input);
    node_set_int(&node, builder->arena, "num_heads", queries->query.heads);
    draw_scoring(builder, &node);
    return node;
}

static void draw_bias(Builder *builder, Node *node, const Sequence *query, Extent keys) {
    if (!tape_chance(builder->tape, 25))
        return;
    LaneShape shape = {4, {query->batch, extent_fixed(query->heads), query->length, keys}};
    for (int axis = 0; axis < 2; axis++)
        if (tape_chance(builder->tape, 40))
            shape.dims[axis] = extent_fixed(1);
    draw_input(builder, node, op_operand_named(node->op, "attention_bias"), &shape, ROLE_WEIGHT);
}

static void draw_padding(Builder *builder, Node *node, size_t position, const Sequence *query,
                         Extent keys) {
    static const float filters[] = {-10000, -1e9F, -30000};
    Padding padding = (Padding)TAPE_WEIGHTED(builder->tape, 6, 2, 0, 4, 1);
    if (padding == PADDING_NONE)
        return;
    set_input(builder, node, position,
              padding == PADDING_ENDS
                  ? numbers_below(builder, DTYPE_INT32, LANE_SHAPE(query->batch),
                                  extent_scaled(builder, keys, 1, 1))
              : padding == PADDING_KEY_FLAGS
                  ? padding_flags(builder, query->batch, keys)
                  : numbers_below(builder, DTYPE_INT32,
                                  LANE_SHAPE(query->batch, query->length, keys), extent_fixed(2)));
    DRAW_FLOAT(builder, node, "mask_filter_value", filters);
}

static ValueId emit_with_cache(Builder *builder, Node node, size_t presents, size_t first_past) {
    for (size_t i = 0; i <= presents; i++)
        builder_add_output(builder, &node);
    ValueId output = builder_emit(builder, node);
    if (node_input(&node, first_past) != NO_VALUE)
        builder_feed_back(builder, 1, first_past, presents);
    return output;
}

ValueId generate_projected_attention(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    Queries queries = draw_queries(builder, op, 3, 1);
    Node node = draft_attention(builder, op, &queries);
    Sequence query = queries.query;
    Extent hidden = extent_fixed(query.heads * query.size);
    bool has_past = queries.decodes || tape_chance(tape, 25);
    query.size = query.size <= 16 && !tape_chance(tape, 40) ? query.size : 1 + tape_below(tape, 8);
    int64_t widths[] = {
        query.heads * query.size, query.heads * query.size,
        query.heads * (!has_past && tape_chance(tape, 25) ? 1 + tape_below(tape, 8) : query.size)};
    if (widths[2] != widths[0] || tape_chance(tape, 20))
        node_set_ints(&node, builder->arena, "qkv_hidden_sizes", widths, COUNT_OF(widths));
    Extent total = extent_fixed(widths[0] + widths[1] + widths[2]);
    draw_input(builder, &node, 1, LANE_SHAPE(hidden, total), ROLE_GAIN);
    draw_input(builder, &node, 2, LANE_SHAPE(total), ROLE_UNIT);
    size_t past = op_operand_named(op, "past");
    if (has_past)
        set_input(builder, &node, past,
                  new_input(builder, queries.dtype,
                            LANE_SHAPE(extent_fixed(2), query.batch, extent_fixed(query.heads),
                                       queries.past, extent_fixed(query.size)),
                            ROLE_WEIGHT));
    else
        draw_bias(builder, &node, &query, query.length);
    draw_padding(builder, &node, op_operand_named(op, "mask_index"), &query,
                 has_past ? extent_sum(builder, query.length, queries.past) : query.length);
    draw_flag(builder, &node, "unidirectional", has_past ? 70 : 30);
    return emit_with_cache(builder, node, has_past, past);
}

ValueId generate_multi_head_attention(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    Queries queries = draw_queries(builder, op, 3, 1);
    Node node = draft_attention(builder, op, &queries);
    Sequence query = queries.query;
    Sequence key = query;
    bool has_past = queries.decodes || tape_chance(tape, 25);
    bool crosses = !has_past && tape_chance(tape, 45);
    if (crosses)
        key.length = tape_chance(tape, 30) ? queries.past : draw_extent(builder, 9, true);
    Sequence value = key;
    if (!has_past && tape_chance(tape, 25))
        value.size = 1 + tape_below(tape, 8);
    int rank = crosses && tape_chance(tape, 30) ? 4 : 3;
    set_input(builder, &node, 1, sequence_operand(builder, queries.dtype, key, rank));
    set_input(builder, &node, 2, sequence_operand(builder, queries.dtype, value, rank));
    if (rank == 3 && tape_chance(tape, 35))
        draw_input(builder, &node, 3,
                   LANE_SHAPE(extent_fixed(query.heads * (2 * query.size + value.size))),
                   ROLE_UNIT);
    size_t past = op_operand_named(op, "past_key");
    if (has_past)
        draw_past(builder, &node, past, key, value, queries.past);
    Extent keys = has_past ? extent_sum(builder, key.length, queries.past) : key.length;
    draw_padding(builder, &node, op_operand_named(op, "key_padding_mask"), &query, keys);
    draw_bias(builder, &node, &query, keys);
    if (!crosses)
        draw_flag(builder, &node, "unidirectional", has_past ? 70 : 30);
    return emit_with_cache(builder, node, has_past ? 2 : 0, past);
}

/* Each sample's last key. Samples after the first may be shorter, by the same in every run. */
static ValueId draw_last_keys(Builder *builder, const Sequence *query, Extent total) {
    int64_t shorter = tape_chance(builder->tape, 40) ? 1 + tape_below(builder->tape, 2) : 0;
    Tensor lanes[MAX_LANES] = {0};
    draw_lanes(builder, DTYPE_INT32, LANE_SHAPE(query->batch), ROLE_SMALL, lanes);
    RUNS_EACH(lane, builder) {
        int64_t length = query->length.at[lane];
        bool may_pad = total.at[lane] - shorter >= (total.at[lane] == length ? 1 : length + 1);
        for (int64_t sample = 0; sample < query->batch.at[lane]; sample++)
            tensor_set_integer(&lanes[lane], sample,
                               total.at[lane] - 1 - (sample > 0 && may_pad ? shorter : 0));
    }
    return builder_input(builder, lanes);
}

static void draw_rotation(Builder *builder, Node *node, const Sequence *query, Extent total) {
    /* Its kernels rotate whole vectors of 8 pairs. */
    if (query->size % 16 != 0 || !tape_chance(builder->tape, 55))
        return;
    node_set_int(node, builder->arena, "do_rotary", 1);
    draw_flag(builder, node, "rotary_interleaved", 40);
    int64_t pairs = tape_chance(builder->tape, 25) ? 8 : query->size / 2;
    LaneShape cache = {
        2, {extent_fixed(total.at[LANE_MAX] + tape_below(builder->tape, 3)), extent_fixed(pairs)}};
    draw_input(builder, node, GROUPED_COSINES, &cache, ROLE_UNIT);
    draw_input(builder, node, GROUPED_SINES, &cache, ROLE_UNIT);
    if (tape_chance(builder->tape, 20))
        set_input(builder, node, GROUPED_POSITIONS,
                  numbers_below(builder, DTYPE_INT64, LANE_SHAPE(query->batch, query->length),
                                extent_sum(builder, cache.dims[0],
                                           extent_scaled(builder, query->length, -1, 1))));
}

ValueId generate_grouped_attention(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    Queries queries = draw_queries(builder, op, 3, 8);
    Node node = draft_attention(builder, op, &queries);
    Sequence query = queries.query;
    Sequence key = query;
    key.heads /= queries.group;
    node_set_int(&node, builder->arena, "kv_num_heads", key.heads);
    if (tape_chance(tape, 25)) {
        Sequence packed = query;
        packed.heads += 2 * key.heads;
        set_input(builder, &node, 0, sequence_operand(builder, queries.dtype, packed, 3));
    } else {
        for (size_t position = 1; position <= 2; position++)
            set_input(builder, &node, position, sequence_operand(builder, queries.dtype, key, 3));
    }
    size_t past = op_operand_named(op, "past_key");
    bool has_past = queries.decodes || tape_chance(tape, 55);
    Extent total = has_past ? extent_sum(builder, query.length, queries.past) : query.length;
    /* A buffer has room for the new tokens too. */
    Extent buffer = queries.decodes ? extent_fixed(queries.past.at[LANE_MAX] - 1)
                                    : extent_scaled(builder, total, 1, tape_below(tape, 2));
    bool is_buffer = has_past && tape_chance(tape, 35);
    if (is_buffer && queries.decodes)
        total.at[LANE_MAX] = total.at[LANE_OPT] = buffer.at[0];
    if (has_past)
        draw_past(builder, &node, past, key, key, is_buffer ? buffer : queries.past);
    set_input(builder, &node, GROUPED_LAST_KEYS, draw_last_keys(builder, &query, total));
    set_input(builder, &node, GROUPED_TOTAL, extent_operand(builder, DTYPE_INT32, &total));
    draw_rotation(builder, &node, &query, total);
    draw_bias(builder, &node, &query, total);
    if (tape_chance(tape, 15))
        draw_input(builder, &node, GROUPED_SINKS, LANE_SHAPE(extent_fixed(query.heads)),
                   ROLE_WEIGHT);
    draw_flag(builder, &node, "smooth_softmax", 10);
    set_int(builder, &node, "local_window_size",
            tape_chance(tape, 30) ? 1 + tape_below(tape, 18) : -1, -1);
    return emit_with_cache(builder, node, 2, past);
}
