#include "graph/ops/index.h"

#include "fuzz/gen/indices.h"
#include "fuzz/gen/steps.h"

static IndexPlan plan_indices(Builder *builder, const LaneShape *data, int first, int end) {
    return (IndexPlan){shape_part(data, first, end),
                       builder->model->opset >= 11 && tape_chance(builder->tape, 40)};
}

/* At times, a computed value such as an ArgMax's. The reference tells whether it is in range. */
static ValueId find_indices(Builder *builder, ValueId data, int rank) {
    bool wanted = tape_chance(builder->tape, 50);
    for (size_t i = builder->visible.count; wanted && i-- > 0;) {
        ValueId id = builder->visible.items[i];
        if (id != data && !builder->is_drawn[id] && builder_dtype(builder, id) == DTYPE_INT64 &&
            (data == NO_VALUE || builder_dtype(builder, data) != DTYPE_INT64) &&
            (rank < 0 || rank_of(builder, id) == rank) &&
            (builder->model->opset >= 11 || builder_range(builder, id).least >= 0))
            return id;
    }
    return NO_VALUE;
}

static void append_extents(Builder *builder, LaneShape *shape, int count, int64_t room) {
    for (int i = 0; i < count && shape->rank < MAX_RANK - 1; i++) {
        shape->dims[shape->rank++] = draw_extent(builder, room, true);
        LaneShape added = shape_part(shape, shape->rank - 1, shape->rank);
        room = room * shape_room(builder, &added) / builder->features.element_limit;
    }
}

ValueId generate_gather(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ValueId input = main_operand(builder, op, (Need){1, USUAL_MOST_RANK});
    LaneShape full = shape_of(builder, input);
    int axis = tape_below(tape, full.rank);
    ValueId indices = find_indices(builder, input, -1);
    if (indices == NO_VALUE) {
        IndexPlan plan = plan_indices(builder, &full, axis, axis + 1);
        LaneShape shape = {0};
        full.dims[axis] = extent_fixed(1);
        append_extents(builder, &shape, TAPE_WEIGHTED(tape, 3, 5, 2), shape_room(builder, &full));
        indices = index_operand(builder, draw_index_dtype(builder, op, 1), &shape, &plan);
    }
    Node node = DRAFT(builder, op, input, indices);
    set_axis(builder, &node, axis, full.rank, 0);
    return builder_emit(builder, node);
}

static void finish_scatter(Builder *builder, Node *node, ValueId indices,
                           const LaneShape *updates) {
    set_input(builder, node, 1, indices);
    set_input(
        builder, node, 2,
        any_operand(builder, builder_dtype(builder, node->inputs.items[0]), updates, ROLE_WEIGHT));
}

/* Nothing says what adding or multiplying bools gives. */
static ScatterReduction draw_reduction(Builder *builder, Node *node) {
    return builder_dtype(builder, node->inputs.items[0]) == DTYPE_BOOL || node->op == OP_SCATTER
               ? SCATTER_NONE
               : (ScatterReduction)draw_choice(builder, node, "reduction");
}

static Extent draw_at_most(Builder *builder, const Extent *most) {
    int64_t least = extent_least(builder, most);
    return least > 0 && tape_chance(builder->tape, 50)
               ? extent_fixed(1 + tape_below(builder->tape, 65536) % least)
               : *most;
}

ValueId generate_elements(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ValueId input = main_operand(builder, op, (Need){1, MAX_RANK});
    Node node = DRAFT(builder, op, input);
    LaneShape full = shape_of(builder, input);
    int along = tape_below(tape, full.rank);
    IndexPlan plan = plan_indices(builder, &full, along, along + 1);
    bool scatters = op != OP_GATHER_ELEMENTS;
    if (scatters && draw_reduction(builder, &node) == SCATTER_NONE) {
        plan.repeats = INDICES_DIFFER_ALONG_AXIS;
        plan.axis = along;
    }
    LaneShape shape = full;
    bool smaller = tape_chance(tape, 40);
    for (int axis = 0; axis < full.rank; axis++)
        if (smaller || axis == along)
            shape.dims[axis] = draw_at_most(builder, &full.dims[axis]);
    if (plan.repeats == INDICES_MAY_REPEAT && tape_chance(tape, 50)) {
        shape.dims[along] = extent_fixed(1);
        shape.dims[along] = draw_extent(builder, shape_room(builder, &shape), true);
    }
    ValueId indices = find_indices(builder, input, full.rank);
    if (indices == NO_VALUE)
        indices = index_operand(builder, draw_index_dtype(builder, op, 1), &shape, &plan);
    shape = shape_of(builder, indices);
    if (scatters)
        finish_scatter(builder, &node, indices, &shape);
    else
        set_input(builder, &node, 1, indices);
    set_axis(builder, &node, along, full.rank, 0);
    return builder_emit(builder, node);
}

ValueId generate_tuples(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ValueId input = main_operand(builder, op, (Need){1, USUAL_MOST_RANK});
    Node node = DRAFT(builder, op, input);
    LaneShape full = shape_of(builder, input);
    int batch_rank = has_attribute(builder, &node, "batch_dims") && tape_chance(tape, 40)
                         ? tape_below(tape, full.rank)
                         : 0;
    int end = batch_rank + 1 + tape_below(tape, full.rank - batch_rank);
    IndexPlan plan = plan_indices(builder, &full, batch_rank, end);
    bool scatters = op == OP_SCATTER_ND;
    LaneShape rest = full;
    int64_t places = 1;
    for (int axis = batch_rank; axis < end; axis++) {
        places *= extent_least(builder, &full.dims[axis]);
        rest.dims[axis] = extent_fixed(1);
    }
    int64_t room = shape_room(builder, &rest) / (end - batch_rank);
    if (scatters && draw_reduction(builder, &node) == SCATTER_NONE) {
        plan.repeats = TUPLES_DIFFER;
        room = places < room ? places : room;
    }
    LaneShape shape = shape_part(&full, 0, batch_rank);
    append_extents(builder, &shape, TAPE_WEIGHTED(tape, 1, 6, 2), room);
    LaneShape updates = shape;
    for (int axis = end; axis < full.rank && updates.rank < MAX_RANK; axis++)
        updates.dims[updates.rank++] = full.dims[axis];
    shape.dims[shape.rank++] = extent_fixed(end - batch_rank);
    ValueId indices = index_operand(builder, draw_index_dtype(builder, op, 1), &shape, &plan);
    if (scatters)
        finish_scatter(builder, &node, indices, &updates);
    else
        set_input(builder, &node, 1, indices);
    set_int(builder, &node, "batch_dims", batch_rank, 0);
    return builder_emit(builder, node);
}

ValueId generate_one_hot(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    DTypeSet numbers = op_operand_dtypes(op, 0, builder->model->opset);
    ValueId indices =
        builder->focus != NO_VALUE ? builder->focus : find_indices(builder, NO_VALUE, -1);
    int64_t depth = 1 + tape_below(tape, 7);
    if (indices == NO_VALUE) {
        LaneShape shape = {0};
        append_extents(builder, &shape, 1 + tape_below(tape, 3),
                       builder->features.element_limit / depth);
        /* Indices past the depth are valid, and select nothing. */
        LaneShape bound = {1, {extent_fixed(depth + tape_below(tape, 2))}};
        IndexPlan plan = plan_indices(builder, &bound, 0, 1);
        indices = index_operand(
            builder, tape_chance(tape, 35) ? draw_other_dtype(builder, op, numbers) : DTYPE_INT64,
            &shape, &plan);
    }
    ValueId count = scalar_operand(
        builder, tape_chance(tape, 35) ? draw_other_dtype(builder, op, numbers) : DTYPE_INT64,
        (double)depth, true);
    DType dtype =
        draw_dtype(builder, op_generated_dtypes(builder->options, op, builder->model->opset));
    Node node = DRAFT(builder, op, indices, count,
                      new_operand(builder, dtype, &(LaneShape){1, {extent_fixed(2)}}, ROLE_WEIGHT));
    int rank = rank_of(builder, indices) + 1;

    set_axis(builder, &node, rank - 1 - tape_below(tape, rank), rank, -1);
    return builder_emit(builder, node);
}

/* The text and NumPy differ on a scalar. */
ValueId generate_non_zero(Builder *builder, OpKind op) {
    return builder_emit(builder,
                        DRAFT(builder, op, main_operand(builder, op, (Need){1, MAX_RANK})));
}

ValueId generate_compress(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ValueId input = main_operand(builder, op, (Need){1, MAX_RANK});
    LaneShape full = shape_of(builder, input);
    int axis = tape_below(tape, full.rank);
    bool flattens = tape_chance(tape, 25);
    LaneShape length = shape_part(&full, axis, axis + 1);
    for (int lane = 0; flattens && lane < builder->lanes; lane++) {
        Shape shape = shape_in_lane(&full, lane);
        length.dims[0].at[lane] = shape_count(&shape);
    }
    length.dims[0] = draw_at_most(builder, &length.dims[0]);
    Node node = DRAFT(builder, op, input,
                      any_operand(builder, DTYPE_BOOL, &length,
                                  builder->features.empty_tensors ? ROLE_WEIGHT : ROLE_POSITIVE));
    if (!flattens)
        node_set_int(&node, builder->arena, "axis", draw_axis_spelling(builder, axis, full.rank));
    return builder_emit(builder, node);
}

ValueId generate_unique(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ValueId input = main_operand(builder, op, (Need){1, MAX_RANK, ROLE_ZEROS});
    Node node = DRAFT(builder, op, input);
    int rank = rank_of(builder, input);
    if (tape_chance(tape, 45))
        node_set_int(&node, builder->arena, "axis",
                     draw_axis_spelling(builder, tape_below(tape, rank), rank));
    set_int(builder, &node, "sorted", !tape_chance(tape, 45), 1);
    for (size_t position = 0; position <= (size_t)op_schema(op)->optional_outputs; position++)
        if (position == 0 || tape_chance(tape, 60))
            add_output_at(builder, &node, position);
    return builder_emit(builder, node);
}
