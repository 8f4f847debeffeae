#include "graph/ops/recurrent.h"

#include "fuzz/gen/indices.h"
#include "fuzz/gen/steps.h"

/* Radii grow with every step, so a sequence is short. */
static LaneShape draw_steps(Builder *builder, int rank) {
    LaneShape shape = {rank};
    for (int axis = 0; axis < rank; axis++)
        shape.dims[axis] = draw_extent(builder, axis < rank - 1 ? 5 : 9, true);
    return shape;
}

static void draw_activations(Builder *builder, Node *node, int64_t count) {
    static const float coefficients[] = {0.5F, 1, 0.2F, 0.1F, 2};
    static const char *const lists[] = {"activation_alpha", "activation_beta"};
    Strings names = {0};
    int64_t needed[COUNT_OF(lists)] = {0};
    for (int64_t i = 0; i < count; i++) {
        ActivationKind kind = (ActivationKind)tape_below(builder->tape, ACTIVATION_KINDS);
        LIST_PUSH(builder->arena, names, activation_name(kind));
        for (int which = 0; which < activation_coefficients(kind); which++)
            needed[which]++;
    }
    node_set_texts(node, builder->arena, "activations", names);
    for (size_t which = 0; which < COUNT_OF(lists); which++) {
        Tensor list = tensor_new(builder->arena, DTYPE_FLOAT32, &(Shape){1, {needed[which]}});
        for (int64_t i = 0; i < needed[which]; i++)
            tensor_set_real(&list, i, TAPE_PICK(builder->tape, coefficients));
        if (needed[which] > 0)
            node_set_tensor(node, builder->arena, lists[which], ATTRIBUTE_FLOATS, list);
    }
}

ValueId generate_recurrent(Builder *builder, OpKind op) {
    static const float clips[] = {0.5F, 1, 3};
    Tape *tape = builder->tape;
    ValueId input = main_operand(builder, op, (Need){3, 3, ROLE_WEIGHT, draw_steps});
    Node node = DRAFT(builder, op, input);
    LaneShape full = shape_of(builder, input);
    int64_t gates = op == OP_LSTM ? LSTM_GATES : op == OP_GRU ? GRU_GATES : RNN_GATES;
    Extent hidden = draw_extent(builder, builder->features.element_limit > 1024 ? 17 : 5, false);
    node_set_int(&node, builder->arena, "hidden_size", extent_required(builder, &hidden));
    Extent ways = extent_fixed(1 + draw_choice(builder, &node, "direction") / 2);
    bool batch_first = draw_flag(builder, &node, "layout", 15);
    Extent batch = full.dims[!batch_first];
    Extent rows = extent_scaled(builder, hidden, gates, 0);
    draw_input(builder, &node, 1, LANE_SHAPE(ways, rows, full.dims[2]), ROLE_GAIN);
    draw_input(builder, &node, 2, LANE_SHAPE(ways, rows, hidden), ROLE_GAIN);
    if (tape_chance(tape, 60))
        draw_input(builder, &node, RECURRENT_BIAS,
                   LANE_SHAPE(ways, extent_scaled(builder, rows, 2, 0)), ROLE_UNIT);
    if (tape_chance(tape, 35))
        set_input(builder, &node, RECURRENT_LENGTHS,
                  numbers_below(builder, DTYPE_INT32, LANE_SHAPE(batch),
                                extent_scaled(builder, full.dims[batch_first], 1, 1)));
    size_t states = (size_t)op_schema(op)->optional_outputs;
    for (size_t i = 0; i < states; i++)
        if (tape_chance(tape, 50))
            draw_input(builder, &node, RECURRENT_HIDDEN + i,
                       LANE_SHAPE(batch_first ? batch : ways, batch_first ? ways : batch, hidden),
                       ROLE_UNIT);
    if (op == OP_LSTM && tape_chance(tape, 30))
        draw_input(builder, &node, RECURRENT_PEEPHOLES,
                   LANE_SHAPE(ways, extent_scaled(builder, hidden, 3, 0)), ROLE_GAIN);
    if (tape_chance(tape, 25))
        draw_activations(builder, &node, ways.at[0] * (op == OP_RNN ? 1 : gates - 1));
    if (tape_chance(tape, 35))
        DRAW_FLOAT(builder, &node, "clip", clips);
    draw_flag(builder, &node, "linear_before_reset", 50);
    draw_flag(builder, &node, "input_forget", 15);
    for (size_t position = 0; position <= states; position++)
        if (!tape_chance(tape, 30) || (position == states && node.outputs.count == 0))
            add_output_at(builder, &node, position);
    ValueId output = builder_emit(builder, node);
    builder_feed_back(builder, 1, RECURRENT_HIDDEN, states);
    return output;
}

ValueId generate_reverse_sequence(Builder *builder, OpKind op) {
    ValueId input = main_operand(builder, op, (Need){2, MAX_RANK});
    LaneShape full = shape_of(builder, input);
    bool time_axis = tape_chance(builder->tape, 50);
    Node node = DRAFT(builder, op, input,
                      numbers_below(builder, DTYPE_INT64, LANE_SHAPE(full.dims[!time_axis]),
                                    extent_scaled(builder, full.dims[time_axis], 1, 1)));
    set_int(builder, &node, "time_axis", time_axis, 0);
    set_int(builder, &node, "batch_axis", !time_axis, 1);
    return builder_emit(builder, node);
}

ValueId generate_causal_conv(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ValueId input = main_operand(builder, op, (Need){3, 3});
    Node node = DRAFT(builder, op, input);
    LaneShape full = shape_of(builder, input);
    int64_t kernel = 1 + (1 + TAPE_WEIGHTED(tape, 3, 3, 5, 1, 1)) % 5;
    int64_t dilation =
        has_attribute(builder, &node, "dilation") ? 1 + TAPE_WEIGHTED(tape, 3, 2, 1) : 1;
    set_int(builder, &node, "dilation", dilation, 1);
    draw_choice(builder, &node, "activation");
    draw_input(builder, &node, 1, LANE_SHAPE(full.dims[1], extent_fixed(1), extent_fixed(kernel)),
               ROLE_WEIGHT);
    if (tape_chance(tape, 50))
        draw_input(builder, &node, 2, LANE_SHAPE(full.dims[1]), ROLE_WEIGHT);
    if (tape_chance(tape, 60))
        set_input(
            builder, &node, 3,
            new_input(builder, builder_dtype(builder, input),
                      LANE_SHAPE(full.dims[0], full.dims[1], extent_fixed((kernel - 1) * dilation)),
                      ROLE_WEIGHT));
    builder_add_output(builder, &node);
    builder_add_output(builder, &node);
    ValueId output = builder_emit(builder, node);
    builder_feed_back(builder, 1, 3, 1);
    return output;
}

/* A state that decays has the logarithms of its factors. */
static ValueId draw_decay(Builder *builder, DType dtype, const LaneShape *shape) {
    Tensor lanes[MAX_LANES] = {0};
    draw_lanes(builder, dtype, shape, ROLE_SCALE, lanes);
    RUNS_EACH(lane, builder)
    for (int64_t i = 0, count = tensor_count(&lanes[lane]); i < count; i++)
        tensor_set_real(&lanes[lane], i, -tensor_real(&lanes[lane], i));
    return builder_input(builder, lanes);
}

ValueId generate_linear_attention(Builder *builder, OpKind op) {
    static const float scales[] = {1, 0.5F, 0.125F};
    Tape *tape = builder->tape;
    ValueId input = main_operand(builder, op, (Need){3, 3, ROLE_WEIGHT, draw_steps});
    Node node = DRAFT(builder, op, input);
    LaneShape shape = shape_of(builder, input);
    DType dtype = builder_dtype(builder, input);
    Extent heads = extent_fixed(draw_divisor(builder, &shape.dims[2], 4));
    int64_t key_size = extent_required(builder, &shape.dims[2]) / heads.at[0];
    bool groups_values = has_attribute(builder, &node, "v_num_heads") && tape_chance(tape, 30);
    int64_t key_heads =
        groups_values ? heads.at[0] : heads.at[0] / draw_divisor(builder, &heads, 4);
    int64_t state_heads = groups_values ? key_heads * (1 + tape_below(tape, 3)) : key_heads;
    int64_t value_size = 1 + tape_below(tape, 6);
    node_set_int(&node, builder->arena, "q_num_heads", heads.at[0]);
    node_set_int(&node, builder->arena, "kv_num_heads", key_heads);
    set_int(builder, &node, "v_num_heads", groups_values ? state_heads : 0, 0);
    shape.dims[2] = extent_fixed(key_heads * key_size);
    draw_input(builder, &node, 1, &shape, ROLE_GAIN);
    shape.dims[2] = extent_fixed(state_heads * value_size);
    draw_input(builder, &node, 2, &shape, ROLE_WEIGHT);
    if (tape_chance(tape, 55))
        set_input(builder, &node, 3,
                  new_input(builder, tape_chance(tape, 25) ? DTYPE_FLOAT32 : dtype,
                            LANE_SHAPE(shape.dims[0], extent_fixed(state_heads),
                                       extent_fixed(key_size), extent_fixed(value_size)),
                            ROLE_WEIGHT));
    UpdateRule rule = (UpdateRule)draw_choice(builder, &node, "update_rule");
    shape.dims[2] = extent_fixed(state_heads * (tape_chance(tape, 50) ? key_size : 1));
    if (rule == UPDATE_GATED_DELTA || rule == UPDATE_GATED)
        set_input(builder, &node, 4, draw_decay(builder, dtype, &shape));
    shape.dims[2] = extent_fixed(tape_chance(tape, 25) ? 1 : state_heads);
    if (rule == UPDATE_GATED_DELTA || rule == UPDATE_DELTA)
        draw_input(builder, &node, 5, &shape, ROLE_UNIT);
    DRAW_FLOAT(builder, &node, "scale", scales);
    set_int(builder, &node, "chunk_size", tape_chance(tape, 25) ? 1 + tape_below(tape, 4) : 64, 64);
    for (int outputs = 2 + (builder->model->opset >= 29 && tape_chance(tape, 25)); outputs > 0;
         outputs--)
        builder_add_output(builder, &node);
    ValueId output = builder_emit(builder, node);
    builder_feed_back(builder, 1, 3, 1);
    return output;
}
