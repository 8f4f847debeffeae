#include "fuzz/gen/indices.h"
#include "fuzz/gen/steps.h"

/* The main operand is the update, and the cache is new, so that it can be fed back. */
ValueId generate_tensor_scatter(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ValueId update = main_operand(builder, op, (Need){2, MAX_RANK});
    LaneShape shape = shape_of(builder, update);
    int axis = shape.rank - 1 - tape_below(tape, shape.rank - 1);
    Extent written = shape.dims[axis];
    Extent spare = extent_fixed(tape_below(tape, 7));
    shape.dims[axis] = extent_sum(
        builder, tape_chance(tape, 50) ? extent_fixed(written.at[LANE_MAX]) : written, spare);
    Node node = DRAFT(
        builder, op, new_input(builder, builder_dtype(builder, update), &shape, ROLE_DATA), update);
    set_axis(builder, &node, axis, shape.rank, -2);
    bool is_circular = draw_choice(builder, &node, "mode") != 0;
    Extent starts =
        is_circular ? extent_scaled(builder, shape.dims[axis], 2, 1)
                    : extent_sum(builder, shape.dims[axis], extent_scaled(builder, written, -1, 1));
    if (tape_chance(tape, 80))
        set_input(builder, &node, 2,
                  numbers_below(builder, DTYPE_INT64, LANE_SHAPE(shape.dims[0]), starts));
    ValueId output = builder_emit(builder, node);
    builder_feed_back(builder, 0, 0, 1);
    return output;
}
