#include "graph/ops/attention.h"

#include "fuzz/gen/indices.h"
#include "fuzz/gen/steps.h"

/* A tensor of rank 3 or 4 as [batch, heads, length, size], with fixed heads and size. */
typedef struct {
    Extent batch;
    int64_t heads;
    Extent length;
    int64_t size;
} Sequence;

static LaneShape sequence_shape(Sequence sequence, int rank) {
    if (rank == 4)
        return (LaneShape){4,
                           {sequence.batch, extent_fixed(sequence.heads), sequence.length,
                            extent_fixed(sequence.size)}};
    return (LaneShape){
        3, {sequence.batch, sequence.length, extent_fixed(sequence.heads * sequence.size)}};
}

static LaneShape draw_sequence(Builder *builder, int rank) {
    static const int64_t sizes[] = {2, 4, 8, 6, 16};
    Sequence sequence = {draw_extent(builder, 2, true)};
    sequence.heads = 1 + TAPE_WEIGHTED(builder->tape, 3, 5, 1, 3);
    sequence.size = sizes[tape_below(builder->tape,
                                     builder->features.element_limit > 256 ? COUNT_OF(sizes) : 3)];
    sequence.length = draw_extent(
        builder, builder->features.element_limit / (4 * sequence.heads * sequence.size), true);
    return sequence_shape(sequence, rank);
}

static Sequence read_sequence(Builder *builder, const LaneShape *shape) {
    const Extent *last = &shape->dims[shape->rank - 1];
    int64_t heads = shape->rank == 4 ? shape->dims[1].at[0] : draw_divisor(builder, last, 4);
    builder->failed |= !extent_is_fixed(builder, last) || heads == 0 || last->at[0] == 0 ||
                       (shape->rank == 4 && !extent_is_fixed(builder, &shape->dims[1]));
    return builder->failed ? (Sequence){extent_fixed(1), 1, extent_fixed(1), 2}
                           : (Sequence){shape->dims[0], heads, shape->dims[shape->rank - 2],
                                        shape->rank == 4 ? last->at[0] : last->at[0] / heads};
}

static ValueId sequence_operand(Builder *builder, DType dtype, Sequence sequence, int rank) {
    LaneShape shape = sequence_shape(sequence, rank);
    return any_operand(builder, dtype, &shape, ROLE_WEIGHT);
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

/* The window sizes are left out: ONNX added them to opset 25 after it had released opset 27, so
 * checkers and runtimes of those opsets refuse them. */
static void draw_scoring(Builder *builder, Node *node) {
    static const float scales[] = {1, 0.5F, 0.125F, 0.01F};
    static const float caps[] = {0, 2, 30, 0.5F};

    DRAW_FLOAT(builder, node, "scale", scales);
    DRAW_FLOAT(builder, node, "softcap", caps);
    draw_flag(builder, node, "is_causal", 40);
    if (tape_chance(builder->tape, 15))
        node_set_int(node, builder->arena, "softmax_precision",
                     tape_chance(builder->tape, 30) ? builder_dtype(builder, node->inputs.items[0])
                                                    : DTYPE_FLOAT32);
}

static bool is_source(const Builder *builder, ValueId id) {
    return model_value(builder->model, id)->initializer ||
           value_ids_contain(&builder->model->graph.inputs, id);
}

ValueId generate_attention(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ValueId input = main_operand(builder, op, (Need){3, 4, ROLE_WEIGHT, draw_sequence});
    Node node = DRAFT(builder, op, input);
    LaneShape full = shape_of(builder, input);
    DType dtype = builder_dtype(builder, input);
    Sequence query = read_sequence(builder, &full);
    Sequence key = query;
    Extent heads = extent_fixed(query.heads);
    key.heads /= tape_chance(tape, 40) ? draw_divisor(builder, &heads, 8) : 1;
    if (tape_chance(tape, 50))
        key.length = draw_extent(builder, 9, true);
    Sequence value = key;
    if (tape_chance(tape, 30))
        value.size = 1 + tape_below(tape, 8);
    set_input(builder, &node, 1, sequence_operand(builder, dtype, key, full.rank));
    set_input(builder, &node, 2, sequence_operand(builder, dtype, value, full.rank));
    /* At rank 3, ONNX infers an empty result where it has lost the last extent of V. */
    LaneShape values = sequence_shape(value, full.rank);
    if (full.rank == 3 && !is_source(builder, node_input(&node, 2)))
        set_input(builder, &node, 2, new_operand(builder, dtype, &values, ROLE_WEIGHT));
    LaneShape scores = {4, {query.batch, heads, query.length, key.length}};
    enum { NO_CACHE, PAST, VALID_LENGTHS };
    int cache = TAPE_WEIGHTED(tape, 6, 3, builder->model->opset >= 24 ? 2 : 0);
    if (cache == PAST) {
        key.length = value.length = draw_extent(builder, 6, true);
        set_input(builder, &node, ATTENTION_PAST_KEY, sequence_operand(builder, dtype, key, 4));
        set_input(builder, &node, ATTENTION_PAST_VALUE, sequence_operand(builder, dtype, value, 4));
        for (int lane = 0; lane < builder->lanes; lane++)
            scores.dims[3].at[lane] += key.length.at[lane];
    } else if (cache == VALID_LENGTHS) {
        IndexPlan plan = {{1, {extent_scaled(builder, key.length, 1, 1)}}};
        set_input(builder, &node, ATTENTION_VALID_LENGTHS,
                  index_operand(builder, DTYPE_INT64, &(LaneShape){1, {query.batch}}, &plan));
    }
    if (tape_chance(tape, 50))
        draw_mask(builder, &node, &scores);
    if (full.rank == 3) {
        node_set_int(&node, builder->arena, "q_num_heads", query.heads);
        node_set_int(&node, builder->arena, "kv_num_heads", key.heads);
    }
    draw_scoring(builder, &node);
    /* ONNX infers scalar scores where it has lost the rank of Q or of K, and takes a length of 0
     * for unknown. */
    bool shows_scores = !builder->features.empty_tensors && is_source(builder, input) &&
                        is_source(builder, node_input(&node, 1)) && tape_chance(tape, 50);
    builder_add_output(builder, &node);
    for (int i = 0; i < 2; i++) {
        if (cache == PAST)
            builder_add_output(builder, &node);
        else if (shows_scores)
            LIST_PUSH(builder->arena, node.outputs, NO_VALUE);
    }
    if (shows_scores) {
        builder_add_output(builder, &node);
        set_int(builder, &node, "qk_matmul_output_mode", tape_below(tape, SCORES_NORMALIZED + 1),
                SCORES_RAW);
    }
    return builder_emit(builder, node);
}

ValueId generate_rotary(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ValueId input = main_operand(builder, op, (Need){3, 4, ROLE_DATA, draw_sequence});
    Node node = DRAFT(builder, op, input);
    LaneShape full = shape_of(builder, input);
    DType dtype = builder_dtype(builder, input);
    Sequence sequence = read_sequence(builder, &full);
    builder->failed |= sequence.size % 2 != 0;
    int64_t pairs = sequence.size / 2;
    if (pairs > 1 && tape_chance(tape, 35))
        pairs = 1 + tape_below(tape, 65536) % pairs;
    set_int(builder, &node, "rotary_embedding_dim",
            2 * pairs == sequence.size && !tape_chance(tape, 20) ? 0 : 2 * pairs, 0);
    if (full.rank == 3)
        node_set_int(&node, builder->arena, "num_heads", sequence.heads);
    draw_flag(builder, &node, "interleaved", 45);
    LaneShape cache = {3, {sequence.batch, sequence.length, extent_fixed(pairs)}};
    if (tape_chance(tape, 55)) {
        LaneShape tokens = shape_part(&cache, 0, 2);
        IndexPlan plan = {
            {1,
             {extent_fixed((sequence.length.at[LANE_MAX] < 16 ? sequence.length.at[LANE_MAX] : 16) +
                           1 + tape_below(tape, 8))}}};
        set_input(builder, &node, 3, index_operand(builder, DTYPE_INT64, &tokens, &plan));
        cache = (LaneShape){2, {plan.bounds.dims[0], extent_fixed(pairs)}};
    }
    set_input(builder, &node, 1, new_operand(builder, dtype, &cache, ROLE_UNIT));
    set_input(builder, &node, 2, new_operand(builder, dtype, &cache, ROLE_UNIT));
    return builder_emit(builder, node);
}
