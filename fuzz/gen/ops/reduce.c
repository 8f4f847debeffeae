#include "fuzz/gen/steps.h"

static void draw_keepdims(Builder *builder, Node *node) {
    set_int(builder, node, "keepdims", !tape_chance(builder->tape, builder->typical ? 0 : 40), 1);
}

ValueId generate_reduce(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ValueId input = main_operand(builder, op, (Need){0, MAX_RANK, op_role(op)});
    Node node = DRAFT(builder, op, input);
    int rank = rank_of(builder, input);
    int axes[MAX_RANK] = {rank - 1};
    enum { ONE_AXIS, SOME_AXES, NO_AXES };
    int kind = rank == 0 ? NO_AXES : builder->typical ? ONE_AXIS : TAPE_WEIGHTED(tape, 5, 4, 1);
    int count = kind == NO_AXES ? 0 : builder->typical ? 1 : draw_some_axes(builder, rank, 1, axes);
    if (count > 0 || (builder->model->opset >= op_operand(op, 1)->since && tape_chance(tape, 50)))
        set_axes(builder, &node, 1, DTYPE_INT64, axes, kind == ONE_AXIS ? 1 : count, rank);
    draw_flag(builder, &node, "noop_with_empty_axes", count == 0 ? 50 : 5);
    draw_keepdims(builder, &node);
    return builder_emit(builder, node);
}

ValueId generate_arg_extreme(Builder *builder, OpKind op) {
    ValueId input = main_operand(builder, op, (Need){1, MAX_RANK});
    Node node = DRAFT(builder, op, input);
    int rank = rank_of(builder, input);
    set_axis(builder, &node, tape_below(builder->tape, rank), rank, 0);
    draw_keepdims(builder, &node);
    draw_flag(builder, &node, "select_last_index", 40);
    return builder_emit(builder, node);
}

ValueId generate_cum_sum(Builder *builder, OpKind op) {
    ValueId input = main_operand(builder, op, (Need){1, MAX_RANK});
    int rank = rank_of(builder, input);
    int64_t axis = draw_axis_spelling(builder, tape_below(builder->tape, rank), rank);
    Node node =
        DRAFT(builder, op, input,
              scalar_operand(builder, draw_index_dtype(builder, op, 1), (double)axis, true));
    draw_flag(builder, &node, "exclusive", 40);
    draw_flag(builder, &node, "reverse", 40);
    return builder_emit(builder, node);
}

ValueId generate_top_k(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ValueId input = main_operand(builder, op, (Need){1, MAX_RANK});
    Node node = DRAFT(builder, op, input);
    LaneShape full = shape_of(builder, input);
    int axis = full.rank - 1 - tape_below(tape, full.rank);
    LaneShape k = shape_part(&full, axis, axis + 1);
    int64_t most = extent_least(builder, &k.dims[0]);
    if (builder->model->opset < 10 || most == 0 || !tape_chance(tape, 25))
        k.dims[0] = extent_fixed(1 + tape_below(tape, 65536) % (most > 0 ? most : 1));
    if (builder->model->opset < 10)
        node_set_int(&node, builder->arena, "k", k.dims[0].at[0]);
    else
        set_input(builder, &node, 1, shape_operand(builder, &k, input));
    set_axis(builder, &node, axis, full.rank, -1);
    set_int(builder, &node, "largest", !tape_chance(tape, 40), 1);
    set_int(builder, &node, "sorted", !tape_chance(tape, 15), 1);
    builder_add_output(builder, &node);
    builder_add_output(builder, &node);
    return builder_emit(builder, node);
}

ValueId generate_along_axis(Builder *builder, OpKind op) {
    ValueId input = main_operand(builder, op, (Need){1, MAX_RANK});
    Node node = DRAFT(builder, op, input);
    int rank = rank_of(builder, input);
    node_set_int(&node, builder->arena, "axis",
                 draw_axis_spelling(builder, tape_below(builder->tape, rank), rank));
    return builder_emit(builder, node);
}
