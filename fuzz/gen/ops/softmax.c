#include "fuzz/gen/steps.h"

ValueId generate_softmax(Builder *builder, OpKind op) {
    ValueId input = main_operand(builder, op, (Need){1, MAX_RANK});
    Node node = DRAFT(builder, op, input);
    int rank = shape_of(builder, input).rank;
    bool default_is_out_of_range = builder->model->opset < 13 && rank == 1;
    if (tape_chance(builder->tape, builder->typical ? 0 : 75) || default_is_out_of_range)
        node_set_int(&node, builder->arena, "axis",
                     draw_axis_spelling(builder, tape_below(builder->tape, rank), rank));
    return builder_emit(builder, node);
}
