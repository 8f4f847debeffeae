#include "fuzz/gen/steps.h"
#include "graph/ops.h"

ValueId generate_reduce(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ValueId input = main_operand(builder, op, ANY_RANK);
    int rank = shape_of(builder, input).rank;
    int64_t axes[MAX_RANK];
    int count = 0;
    enum { ONE_AXIS, SOME_AXES, NO_AXES };
    int kind = rank == 0 ? NO_AXES : TAPE_WEIGHTED(tape, 5, 4, 1);
    int first = rank > 0 ? rank - 1 - tape_below(tape, rank) : 0;
    for (int step = 0; kind != NO_AXES && step < rank; step++)
        if (step == 0 || (kind == SOME_AXES && tape_chance(tape, 50)))
            axes[count++] = draw_axis_spelling(builder, (first + step) % rank, rank);

    bool takes_axes_as_input = builder->model->opset >= op_operand(op, 1)->since;
    ValueId axes_input = NO_VALUE;
    if (takes_axes_as_input && (count > 0 || tape_chance(tape, 50)))
        axes_input = given_operand(builder, tensor_of_integers(builder->arena, axes, count), true);
    Node node = DRAFT(builder, op, input, axes_input);
    if (!takes_axes_as_input && count > 0)
        node_set_ints(&node, builder->arena, "axes", axes, count);
    if (takes_axes_as_input && tape_chance(tape, count == 0 ? 50 : 5))
        node_set_int(&node, builder->arena, "noop_with_empty_axes", 1);
    if (tape_chance(tape, 60))
        node_set_int(&node, builder->arena, "keepdims", tape_chance(tape, 35));
    return builder_emit(builder, node);
}
