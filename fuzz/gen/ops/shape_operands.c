/* The ways in which real models hand a shape to an operator. */
#include "fuzz/gen/attributes.h"

static Tensor extents_tensor(Builder *builder, DType dtype, const LaneShape *extents, int lane) {
    Tensor tensor = tensor_new(builder->arena, dtype, &(Shape){1, {extents->rank}});
    for (int i = 0; i < extents->rank; i++)
        tensor_set_integer(&tensor, i, extents->dims[i].at[lane]);
    return tensor;
}

static ValueId shape_input(Builder *builder, const LaneShape *extents) {
    bool narrow = tape_chance(builder->tape, 25) && builder->nodes_left >= 3;
    Tensor lanes[MAX_LANES] = {0};
    for (int lane = 0; lane < builder->lanes; lane++)
        lanes[lane] = extents_tensor(builder, narrow ? DTYPE_INT32 : DTYPE_INT64, extents, lane);
    ValueId id = builder_input(builder, lanes);
    if (!narrow)
        return id;
    return cast_operand(builder, id, DTYPE_INT64);
}

/* Takes `count` of a Shape's extents from `first`, as exporters do: with Slice, or with Gather. */
static ValueId pick_extents(Builder *builder, ValueId shape, int first, int count) {
    int64_t positions[MAX_RANK];
    for (int i = 0; i < count; i++)
        positions[i] = first + i;
    if (tape_chance(builder->tape, 35)) {
        Node slice = DRAFT(builder, OP_SLICE, shape);

        set_list(builder, &slice, 1, DTYPE_INT64, positions, 1);
        set_list(builder, &slice, 2, DTYPE_INT64, &(int64_t){first + count}, 1);

        return builder_emit_helper(builder, slice);
    }
    Tensor indices = tensor_of_integers(builder->arena, positions, count);
    indices.shape.rank = count > 1 || builder->nodes_left < 4;
    ValueId picked = builder_emit_helper(
        builder, DRAFT(builder, OP_GATHER, shape, constant_operand(builder, indices)));
    if (indices.shape.rank == 1)
        return picked;
    Node unsqueeze = DRAFT(builder, OP_UNSQUEEZE, picked);
    set_list(builder, &unsqueeze, 1, DTYPE_INT64, &(int64_t){0}, 1);
    return builder_emit_helper(builder, unsqueeze);
}

/* A Shape node that gives exactly `extents`, or NO_VALUE. */
static ValueId shape_node(Builder *builder, const LaneShape *extents, ValueId source) {
    LaneShape whole = shape_of(builder, source);
    for (int first = 0; first + extents->rank <= whole.rank; first++) {
        LaneShape part = shape_part(&whole, first, first + extents->rank);
        bool slices = part.rank < whole.rank;
        bool picks = slices && builder->options->ops[OP_GATHER] &&
                     (builder->model->opset < 15 || tape_chance(builder->tape, 50));
        if (!lane_shape_equal(builder, &part, extents) ||
            (slices && !picks && builder->model->opset < 15))
            continue;
        Node node = DRAFT(builder, OP_SHAPE, source);
        if (picks) {
            /* Typical bounds and axes are constants. With others, ONNX infers an empty result. */
            bool was_typical = builder->typical;
            builder->typical = true;
            ValueId picked =
                pick_extents(builder, builder_emit_helper(builder, node), first, part.rank);
            builder->typical = was_typical;
            return picked;
        }
        if (slices) {
            node_set_int(&node, builder->arena, "start", first);
            node_set_int(&node, builder->arena, "end", first + part.rank);
        }
        return builder_emit_helper(builder, node);
    }
    return NO_VALUE;
}

ValueId shape_piece(Builder *builder, const LaneShape *extents, ValueId related) {
    if (lane_shape_is_fixed(builder, extents))
        return given_operand(builder, extents_tensor(builder, DTYPE_INT64, extents, 0), true);
    ValueId id = related != NO_VALUE && builder->nodes_left >= 3 && tape_chance(builder->tape, 70)
                     ? shape_node(builder, extents, related)
                     : NO_VALUE;
    return id != NO_VALUE ? id : shape_input(builder, extents);
}

ValueId shape_operand(Builder *builder, const LaneShape *extents, ValueId related) {
    const int nodes_for_pieces = 4;
    if (extents->rank < 2 || builder->nodes_left < nodes_for_pieces ||
        !tape_chance(builder->tape, lane_shape_is_fixed(builder, extents) ? 4 : 45))
        return shape_piece(builder, extents, related);
    int cut = 1 + tape_below(builder->tape, extents->rank - 1);
    LaneShape head = shape_part(extents, 0, cut);
    LaneShape tail = shape_part(extents, cut, extents->rank);
    ValueId first = shape_piece(builder, &head, related);
    Node concat = DRAFT(builder, OP_CONCAT, first, shape_piece(builder, &tail, related));
    node_set_int(&concat, builder->arena, "axis", 0);
    return builder_emit_helper(builder, concat);
}
