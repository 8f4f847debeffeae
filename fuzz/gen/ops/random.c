#include "graph/ops/random.h"

#include "fuzz/gen/steps.h"

/* A target cannot show what it drew within a subgraph, so nothing could judge that. */
static ValueId emit_draw(Builder *builder, Node node, DType dtype, DType usual) {
    static const float lows[] = {0, -1, -100, 0.5F};
    static const float highs[] = {1, 2, 10, 255};
    builder->failed |= builder->depth > 0;
    set_int(builder, &node, "dtype", dtype, usual);
    /* Draws with one seed, or with two small ones, may depend on each other. */
    if (tape_chance(builder->tape, 50))
        node_set_float(
            &node, builder->arena, "seed",
            (float)(251 * (size_t)tape_below(builder->tape, 65536) + builder->model->values.count));
    DRAW_FLOAT(builder, &node, "low", lows);
    DRAW_FLOAT(builder, &node, "high", highs);
    DRAW_FLOAT(builder, &node, "mean", lows);
    DRAW_FLOAT(builder, &node, "scale", highs);
    return builder_emit(builder, node);
}

ValueId generate_draw(Builder *builder, OpKind op) {
    DType dtype = start_apart(builder, op);
    LaneShape drawn = draw_shape(builder, 1 + tape_below(builder->tape, 3));
    Shape shape = shape_in_lane(&drawn, FIRST_RUN_LANE);
    Node node = {op};
    node_set_ints(&node, builder->arena, "shape", shape.dims, shape.rank);
    return emit_draw(builder, node, dtype, DTYPE_FLOAT32);
}

static DType draw_result_dtype(Builder *builder, OpKind op, DType by_default) {
    DTypeSet allowed = drawn_dtypes(op, builder->model->opset);
    return dtype_in(by_default, allowed) && !tape_chance(builder->tape, 30)
               ? by_default
               : draw_other_dtype(builder, op, allowed);
}

ValueId generate_draw_like(Builder *builder, OpKind op) {
    ValueId input = main_operand(builder, op, (Need){0, MAX_RANK, op_role(op)});
    DType own = builder_dtype(builder, input);
    return emit_draw(builder, DRAFT(builder, op, input), draw_result_dtype(builder, op, own), own);
}

ValueId generate_multinomial(Builder *builder, OpKind op) {
    Node node = DRAFT(builder, op, main_operand(builder, op, (Need){2, 2, ROLE_SMALL}));
    Extent samples = draw_extent(builder, 257, false);
    set_int(builder, &node, "sample_size", samples.at[0], 1);
    return emit_draw(builder, node, draw_result_dtype(builder, op, DTYPE_INT32), DTYPE_INT32);
}
