#include "fuzz/gen/operands.h"

#include "graph/ops.h"

DType draw_dtype(Builder *builder, DTypeSet dtypes) {
    dtypes &= builder->options->dtypes;
    if (dtype_in(builder->features.dtype, dtypes))
        return builder->features.dtype;
    int weights[DTYPE_LIMIT];
    for (DType dtype = 0; dtype < DTYPE_LIMIT; dtype++)
        weights[dtype] = dtype_in(dtype, dtypes);
    builder->failed |= dtypes == 0;
    return dtypes ? (DType)tape_weighted(builder->tape, weights, DTYPE_LIMIT) : DTYPE_FLOAT32;
}

static Tensor filled_tensor(Builder *builder, DType dtype, const LaneShape *shape, const Fill *fill,
                            int lane) {
    Tensor tensor = {dtype, shape_in_lane(shape, lane)};
    if (!builder->failed && lane >= FIRST_RUN_LANE) {
        tensor.data = arena_take(builder->arena, tensor_bytes(&tensor));
        fill_tensor(fill, builder_lane_source(builder, lane), &tensor);
    }
    return tensor;
}

ValueId new_input(Builder *builder, DType dtype, const LaneShape *shape, Role role) {
    builder->failed |= shape_room(builder, shape) == 0;
    Fill fill = draw_fill(builder, dtype, role);
    Tensor lanes[MAX_LANES] = {0};
    for (int lane = 0; lane < builder->lanes; lane++)
        lanes[lane] = filled_tensor(builder, dtype, shape, &fill, lane);
    return builder_input(builder, lanes);
}

ValueId new_operand(Builder *builder, DType dtype, const LaneShape *shape, Role role) {
    if (!lane_shape_is_fixed(builder, shape) ||
        tape_chance(builder->tape, builder->typical ? 0 : 30))
        return new_input(builder, dtype, shape, role);
    builder->failed |= shape_room(builder, shape) == 0;
    Fill fill = draw_fill(builder, dtype, role);
    return constant_operand(builder, filled_tensor(builder, dtype, shape, &fill, FIRST_RUN_LANE));
}

Node constant_draft(Builder *builder, Tensor tensor) {
    Node node = {OP_CONSTANT};
    bool is_float = tensor.dtype == DTYPE_FLOAT32;
    bool has_short_form = builder->model->opset >= 12 && tensor.shape.rank <= 1 &&
                          (is_float || tensor.dtype == DTYPE_INT64) && tensor.data &&
                          tensor_count(&tensor) > 0;
    if (!has_short_form || !tape_chance(builder->tape, 40))
        node_set_tensor(&node, builder->arena, "value", ATTRIBUTE_TENSOR, tensor);
    else if (tensor.shape.rank == 1)
        node_set_tensor(&node, builder->arena, is_float ? "value_floats" : "value_ints",
                        is_float ? ATTRIBUTE_FLOATS : ATTRIBUTE_INTS, tensor);
    else if (is_float)
        node_set_float(&node, builder->arena, "value_float", (float)tensor_real(&tensor, 0));
    else
        node_set_int(&node, builder->arena, "value_int", tensor_integer(&tensor, 0));
    return node;
}

ValueId constant_operand(Builder *builder, Tensor tensor) {
    const int nodes_to_spare = 4;
    if (tape_chance(builder->tape, 8) && builder->nodes_left >= nodes_to_spare &&
        builder->options->ops[OP_CONSTANT] && tensor.data && tensor_count(&tensor) > 0)
        return builder_emit_helper(builder, constant_draft(builder, tensor));
    return builder_initializer(builder, tensor);
}

ValueId given_operand(Builder *builder, Tensor tensor, bool steers_shape) {
    if (builder->typical || !tape_chance(builder->tape, 12) || tensor_count(&tensor) == 0)
        return constant_operand(builder, tensor);
    Tensor lanes[MAX_LANES];
    for (int lane = 0; lane < MAX_LANES; lane++) {
        lanes[lane] = tensor;
        if (lane < FIRST_RUN_LANE && !steers_shape)
            lanes[lane].data = NULL;
    }
    return builder_input(builder, lanes);
}

static bool suits(const Builder *builder, ValueId id, DTypeSet dtypes, Need need) {
    int rank = builder->lane[0].inference.facts[id].tensor.shape.rank;
    return dtype_in(builder_dtype(builder, id), dtypes & builder->options->dtypes) &&
           rank >= need.least_rank && rank <= need.most_rank;
}

static int draw_rank(Builder *builder, Need need) {
    int weights[USUAL_MOST_RANK + 1] = {2, 8, 26, 28, 30, 5, 1};
    for (int rank = 0; rank <= USUAL_MOST_RANK; rank++)
        if (rank < need.least_rank || rank > need.most_rank)
            weights[rank] = 0;
    return tape_weighted(builder->tape, weights, COUNT_OF(weights));
}

ValueId main_operand(Builder *builder, OpKind op, Need need) {
    DTypeSet dtypes = op_dtypes(op, builder->model->opset);
    ValueId chosen = builder->focus;
    builder->focus = NO_VALUE;
    int visible = (int)builder->visible.count;
    int source = TAPE_WEIGHTED(builder->tape, 78, 16, 6);
    bool insists = chosen != NO_VALUE || tape_chance(builder->tape, 85);
    if (chosen == NO_VALUE && visible > 0 && source < 2)
        chosen = builder->visible
                     .items[visible - 1 - (source == 0 ? 0 : tape_below(builder->tape, visible))];
    if (chosen != NO_VALUE && suits(builder, chosen, dtypes, need))
        return chosen;
    /* Another operator is better than a graph in pieces. */
    builder->failed |= chosen != NO_VALUE && insists;
    DType dtype = draw_dtype(builder, dtypes);
    LaneShape shape = draw_shape(builder, draw_rank(builder, need));
    ValueId id = new_input(builder, dtype, &shape, need.role);
    LIST_PUSH(builder->arena, builder->visible, id);
    return id;
}

ValueId find_operand(Builder *builder, DType dtype, const LaneShape *shape) {
    size_t count = builder->visible.count;
    size_t start = count > 0 ? (size_t)tape_below(builder->tape, (int)count) : 0;
    for (size_t step = 0; step < count; step++) {
        ValueId id = builder->visible.items[(start + step) % count];
        LaneShape own = shape_of(builder, id);
        if (builder_dtype(builder, id) == dtype && lane_shape_equal(builder, &own, shape))
            return id;
    }
    return NO_VALUE;
}
