#include "fuzz/gen/ops/attention.h"

#include "graph/ops/attention.h"

LaneShape heads_shape(Sequence sequence, int rank) {
    if (rank == 4)
        return *LANE_SHAPE(sequence.batch, extent_fixed(sequence.heads), sequence.length,
                           extent_fixed(sequence.size));
    return *LANE_SHAPE(sequence.batch, sequence.length,
                       extent_fixed(sequence.heads * sequence.size));
}

static LaneShape draw_heads(Builder *builder, int rank, int64_t size) {
    Sequence sequence = {draw_extent(builder, 2, true), .size = size};
    sequence.heads = 1 + TAPE_WEIGHTED(builder->tape, 3, 5, 1, 3);
    sequence.length = draw_extent(
        builder, builder->features.element_limit / (4 * sequence.heads * sequence.size), true);
    return heads_shape(sequence, rank);
}

static LaneShape draw_sequence(Builder *builder, int rank) {
    static const int64_t sizes[] = {2, 4, 8, 6, 16};
    return draw_heads(
        builder, rank,
        sizes[tape_below(builder->tape,
                         builder->features.element_limit > 256 ? COUNT_OF(sizes) : 3)]);
}

static LaneShape draw_wide_sequence(Builder *builder, int rank) {
    return draw_heads(builder, rank, tape_chance(builder->tape, 50) ? 16 : 8);
}

static Sequence read_sequence(Builder *builder, const LaneShape *shape, int64_t size_step) {
    int64_t width = extent_required(builder, &shape->dims[shape->rank - 1]);
    Extent steps = extent_fixed(width / size_step);
    int64_t heads = shape->rank == 4 ? extent_required(builder, &shape->dims[1])
                                     : draw_divisor(builder, &steps, 4);
    builder->failed |= width % size_step != 0;
    return builder->failed ? (Sequence){extent_fixed(1), 1, extent_fixed(1), size_step}
                           : (Sequence){shape->dims[0], heads, shape->dims[shape->rank - 2],
                                        shape->rank == 4 ? width : width / heads};
}

/* With runs to spare, the first is a prompt and each later one adds a token to the cache. */
static void draw_decoding(Builder *builder, Queries *queries) {
    static const int64_t tiles[] = {16, 16, 32, 4, 8, 64};
    Tape *tape = builder->tape;
    int64_t prompt = TAPE_PICK(tape, tiles);
    prompt += tape_below(tape, 4) - 2;
    Extent *length = &queries->query.length;
    queries->decodes = builder->features.dynamic && builder->lanes > FIRST_RUN_LANE + 1;
    *length = extent_fixed(queries->decodes ? 1 : 1 + TAPE_WEIGHTED(tape, 3, 1, 1, 1));
    queries->past = extent_fixed(prompt);
    if (!queries->decodes) {
        *length = tape_chance(tape, 35) ? extent_fixed(prompt) : *length;
        return;
    }
    for (int lane = FIRST_RUN_LANE; lane < builder->lanes; lane++) {
        bool is_prompt = builder_lane_source(builder, lane) == FIRST_RUN_LANE;
        length->at[lane] = is_prompt ? prompt : 1;
        queries->past.at[lane] = is_prompt ? 0 : prompt + lane - FIRST_RUN_LANE - 1;
    }
    length->at[LANE_MAX] = prompt;
    queries->past.at[LANE_MIN] = 0;
    queries->past.at[LANE_MAX] = prompt + MAX_RUNS;
}

static Queries draw_language_model(Builder *builder, OpKind op, int rank) {
    static const int64_t sizes[] = {64, 80, 128, 16, 32};
    Tape *tape = builder->tape;
    Queries queries = {.dtype = start_apart(builder, op), rank};
    Sequence *query = &queries.query;
    query->batch = extent_fixed(1 + TAPE_WEIGHTED(tape, 3, 2));
    queries.group = 1 + TAPE_WEIGHTED(tape, 2, 4, 1);
    query->heads = queries.group * (1 + tape_below(tape, 2));
    query->size = TAPE_PICK(tape, sizes);
    draw_decoding(builder, &queries);
    int64_t keys = queries.past.at[LANE_MAX] + query->length.at[LANE_MAX];
    if (!builder->failed)
        builder_allow(builder, 3 * query->batch.at[0] * query->heads * keys *
                                   (query->size > keys ? query->size : keys));
    LaneShape shape = heads_shape(*query, rank);
    queries.input = new_input(builder, queries.dtype, &shape, ROLE_WEIGHT);
    return queries;
}

Queries draw_queries(Builder *builder, OpKind op, int most_rank, int64_t size_step) {
    Tape *tape = builder->tape;
    if (tape_chance(tape, 25))
        return draw_language_model(builder, op, most_rank - tape_below(tape, most_rank - 2));
    ValueId input = main_operand(
        builder, op,
        (Need){3, most_rank, ROLE_WEIGHT, size_step > 2 ? draw_wide_sequence : draw_sequence});
    LaneShape full = shape_of(builder, input);
    Queries queries = {input, builder_dtype(builder, input), full.rank,
                       read_sequence(builder, &full, size_step)};
    Extent heads = extent_fixed(queries.query.heads);
    queries.group = tape_chance(tape, 40) ? draw_divisor(builder, &heads, 8) : 1;
    queries.past = draw_extent(builder, 6, true);
    return queries;
}

ValueId sequence_operand(Builder *builder, DType dtype, Sequence sequence, int rank) {
    LaneShape shape = heads_shape(sequence, rank);
    return any_operand(builder, dtype, &shape, ROLE_WEIGHT);
}

void draw_past(Builder *builder, Node *node, size_t position, Sequence key, Sequence value,
               Extent length) {
    key.length = value.length = length;
    const LaneShape shapes[] = {heads_shape(key, 4), heads_shape(value, 4)};
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        set_input(
            builder, node, position + i,
            new_input(builder, node_data_dtype(builder->model, node), &shapes[i], ROLE_WEIGHT));
}

void draw_scoring(Builder *builder, Node *node) {
    static const float scales[] = {1, 0.5F, 0.125F, 0.01F};
    static const float caps[] = {0, 2, 30, 0.5F};
    DRAW_FLOAT(builder, node, "scale", scales);
    DRAW_FLOAT(builder, node, "softcap", caps);
}

static void draw_mask(Builder *builder, Node *node, const LaneShape *scores) {
    Tape *tape = builder->tape;
    LaneShape shape = shape_part(scores, 2 - tape_below(tape, 3), 4);
    for (int axis = 0; axis < shape.rank - 1; axis++)
        if (tape_chance(tape, axis < shape.rank - 2 ? 50 : 10))
            shape.dims[axis] = extent_fixed(1);
    /* From opset 24, a shorter mask hides the keys past it. */
    Extent *keys = &shape.dims[shape.rank - 1];
    if (builder->model->opset >= 24 && extent_least(builder, keys) > 2 &&
        node_input(node, ATTENTION_VALID_LENGTHS) == NO_VALUE && tape_chance(tape, 10))
        *keys = extent_scaled(builder, *keys, 1, -1);
    set_input(builder, node, ATTENTION_MASK,
              new_operand(builder,
                          tape_chance(tape, 50) ? DTYPE_BOOL
                                                : builder_dtype(builder, node->inputs.items[0]),
                          &shape, ROLE_WEIGHT));
}

/* ONNX added the window sizes to opset 25 after it had released opset 27, so checkers and runtimes
 * of those opsets refuse them. */
static void draw_visibility(Builder *builder, Node *node) {
    static const char *const sides[] = {"left_window_size", "right_window_size"};
    Tape *tape = builder->tape;
    draw_flag(builder, node, "is_causal", 40);
    for (size_t i = 0; builder->model->opset >= 28 && i < COUNT_OF(sides); i++)
        set_int(builder, node, sides[i], tape_chance(tape, 40) ? tape_below(tape, 18) : -1, -1);
    if (tape_chance(tape, 15))
        node_set_int(node, builder->arena, "softmax_precision",
                     tape_chance(tape, 30) ? builder_dtype(builder, node->inputs.items[0])
                                           : DTYPE_FLOAT32);
}

static bool is_source(const Builder *builder, ValueId id) {
    return model_value(builder->model, id)->initializer ||
           value_ids_contain(&builder->model->graph.inputs, id);
}

/* ONNX infers scalar scores where it has lost the rank of Q or of K, and takes a length of 0 for
 * unknown. */
static void draw_outputs(Builder *builder, Node *node) {
    enum { SCORES_OUTPUT = 3 };
    for (int outputs = node_input(node, ATTENTION_PAST_KEY) != NO_VALUE ? 3 : 1; outputs > 0;
         outputs--)
        builder_add_output(builder, node);
    if (builder->features.empty_tensors || !is_source(builder, node_input(node, 0)) ||
        !is_source(builder, node_input(node, 1)) || !tape_chance(builder->tape, 35))
        return;
    add_output_at(builder, node, SCORES_OUTPUT);
    set_int(builder, node, "qk_matmul_output_mode",
            tape_below(builder->tape, SCORES_NORMALIZED + 1), SCORES_RAW);
}

ValueId generate_attention(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    Queries queries = draw_queries(builder, op, 4, 1);
    Node node = DRAFT(builder, op, queries.input);
    Sequence query = queries.query;
    Sequence key = query;
    key.heads /= queries.group;
    if (!queries.decodes && tape_chance(tape, 50))
        key.length = tape_chance(tape, 30) ? queries.past : draw_extent(builder, 9, true);
    Sequence value = key;
    if (tape_chance(tape, 30))
        value.size = 1 + tape_below(tape, 8);
    set_input(builder, &node, 1, sequence_operand(builder, queries.dtype, key, queries.rank));
    set_input(builder, &node, 2, sequence_operand(builder, queries.dtype, value, queries.rank));
    /* At rank 3, ONNX infers an empty result where it has lost the last extent of V. */
    LaneShape values = heads_shape(value, queries.rank);
    if (queries.rank == 3 && !is_source(builder, node_input(&node, 2)))
        draw_input(builder, &node, 2, &values, ROLE_WEIGHT);
    LaneShape scores = {4, {query.batch, extent_fixed(query.heads), query.length, key.length}};
    enum { NO_CACHE, PAST, VALID_LENGTHS };
    int cache =
        queries.decodes ? PAST : TAPE_WEIGHTED(tape, 6, 3, builder->model->opset >= 24 ? 2 : 0);
    if (cache == PAST) {
        draw_past(builder, &node, ATTENTION_PAST_KEY, key, value, queries.past);
        scores.dims[3] = extent_sum(builder, key.length, queries.past);
    } else if (cache == VALID_LENGTHS) {
        set_input(builder, &node, ATTENTION_VALID_LENGTHS,
                  numbers_below(builder, DTYPE_INT64, LANE_SHAPE(query.batch),
                                extent_scaled(builder, key.length, 1, 1)));
    }
    if (tape_chance(tape, 50))
        draw_mask(builder, &node, &scores);
    if (queries.rank == 3) {
        node_set_int(&node, builder->arena, "q_num_heads", query.heads);
        node_set_int(&node, builder->arena, "kv_num_heads", key.heads);
    }
    draw_scoring(builder, &node);
    draw_visibility(builder, &node);
    draw_outputs(builder, &node);
    ValueId output = builder_emit(builder, node);
    if (queries.decodes)
        builder_feed_back(builder, 1, ATTENTION_PAST_KEY, 2);
    return output;
}

ValueId generate_rotary(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    Queries queries = draw_queries(builder, op, 4, 2);
    Node node = DRAFT(builder, op, queries.input);
    Sequence sequence = queries.query;
    bool is_vendors = op_has(op, TRAIT_VENDOR);
    int64_t pairs = sequence.size / 2;
    if (pairs > 1 && tape_chance(tape, 35))
        pairs = 1 + tape_below(tape, 65536) % pairs;
    set_int(builder, &node, "rotary_embedding_dim",
            2 * pairs == sequence.size && !tape_chance(tape, 20) ? 0 : 2 * pairs, 0);
    if (queries.rank == 3 || (is_vendors && node_attribute(&node, "rotary_embedding_dim")))
        node_set_int(&node, builder->arena, "num_heads", sequence.heads);
    draw_flag(builder, &node, "interleaved", 45);
    LaneShape cache = {3, {sequence.batch, sequence.length, extent_fixed(pairs)}};
    if (is_vendors || tape_chance(tape, 55)) {
        int64_t longest = sequence.length.at[LANE_MAX];
        int64_t spare = 1 + tape_below(tape, 8);
        Extent rows = extent_fixed((is_vendors || longest < 16 ? longest : 16) + spare);
        bool counts_on = is_vendors && tape_chance(tape, 40);
        LaneShape tokens = counts_on ? *LANE_SHAPE(extent_fixed(1)) : shape_part(&cache, 0, 2);
        set_input(builder, &node, op_operand_named(op, "position_ids"),
                  numbers_below(builder, DTYPE_INT64, &tokens,
                                counts_on ? extent_fixed(spare + 1) : rows));
        cache = *LANE_SHAPE(rows, extent_fixed(pairs));
    }
    draw_input(builder, &node, op_operand_named(op, "cos_cache"), &cache, ROLE_UNIT);
    draw_input(builder, &node, op_operand_named(op, "sin_cache"), &cache, ROLE_UNIT);
    return builder_emit(builder, node);
}
