#include "fuzz/gen/indices.h"
#include "fuzz/gen/steps.h"

ValueId generate_loss(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ValueId scores = main_operand(builder, op, (Need){2, MAX_RANK});
    LaneShape labels = shape_of(builder, scores);
    Extent classes = labels.dims[1];
    labels.rank--;
    for (int axis = 1; axis < labels.rank; axis++)
        labels.dims[axis] = labels.dims[axis + 1];
    /* The label to ignore may lie past the classes. */
    bool ignores = tape_chance(tape, 40);
    bool is_past = ignores && extent_is_fixed(builder, &classes) && tape_chance(tape, 50);
    Node node = DRAFT(builder, op, scores,
                      numbers_below(builder, draw_index_dtype(builder, op, 1), &labels,
                                    extent_scaled(builder, classes, 1, is_past)));
    if (ignores)
        node_set_int(&node, builder->arena, "ignore_index",
                     is_past ? classes.at[0] : tape_below(tape, 3) - 1);
    if (tape_chance(tape, 50))
        draw_input(builder, &node, 2, LANE_SHAPE(classes), ROLE_SCALE);
    draw_choice(builder, &node, "reduction");
    builder_add_output(builder, &node);
    if (op == OP_CROSS_ENTROPY_LOSS && tape_chance(tape, 35))
        builder_add_output(builder, &node);
    return builder_emit(builder, node);
}
