/* The ways in which real models hand a shape to Reshape or Resize. */
#include "fuzz/gen/operands.h"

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
    Node cast = DRAFT(builder, OP_CAST, id);
    node_set_int(&cast, builder->arena, "to", DTYPE_INT64);
    return builder_emit_helper(builder, cast);
}

/* A Shape node that gives exactly `extents`, or NO_VALUE. */
static ValueId shape_node(Builder *builder, const LaneShape *extents, ValueId source) {
    LaneShape whole = shape_of(builder, source);
    for (int first = 0; first + extents->rank <= whole.rank; first++) {
        LaneShape part = shape_part(&whole, first, first + extents->rank);
        bool slices = part.rank < whole.rank;
        if (!lane_shape_equal(builder, &part, extents) || (slices && builder->model->opset < 15))
            continue;
        Node node = DRAFT(builder, OP_SHAPE, source);
        if (slices) {
            node_set_int(&node, builder->arena, "start", first);
            node_set_int(&node, builder->arena, "end", first + part.rank);
        }
        return builder_emit_helper(builder, node);
    }
    return NO_VALUE;
}

static ValueId shape_piece(Builder *builder, const LaneShape *extents, ValueId related) {
    if (lane_shape_is_fixed(builder, extents))
        return given_operand(builder, extents_tensor(builder, DTYPE_INT64, extents, 0), true);
    ValueId id = builder->nodes_left >= 3 && tape_chance(builder->tape, 70)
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
