#include "fuzz/gen/steps.h"

ValueId generate_constant(Builder *builder, OpKind op) {
    DType dtype =
        draw_dtype(builder, op_generated_dtypes(builder->options, op, builder->model->opset));
    LaneShape drawn = draw_shape(builder, tape_below(builder->tape, 4));
    Shape shape = shape_in_lane(&drawn, FIRST_RUN_LANE);
    Tensor value = tensor_new(builder->arena, dtype, &shape);
    Fill fill = draw_fill(builder, dtype, ROLE_DATA);
    fill_tensor(&fill, 0, &value);
    builder->failed |= builder->focus != NO_VALUE;
    return builder_emit(builder, constant_draft(builder, value));
}

static void swap(int64_t *left, int64_t *right) {
    int64_t held = *left;
    *left = *right;
    *right = held;
}

ValueId generate_transpose(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ValueId input = main_operand(builder, op, (Need){builder->typical ? 2 : 0, MAX_RANK});
    Node node = DRAFT(builder, op, input);
    int rank = shape_of(builder, input).rank;
    int64_t permutation[MAX_RANK];
    for (int axis = 0; axis < rank; axis++)
        permutation[axis] = axis;
    enum { LAST_TWO, SHUFFLED, REVERSED_BY_DEFAULT };
    int kind = TAPE_WEIGHTED(tape, 4, 5, 1);
    if (kind == LAST_TWO && rank >= 2)
        swap(&permutation[rank - 1], &permutation[rank - 2]);
    for (int axis = rank - 1; kind == SHUFFLED && axis > 0; axis--)
        swap(&permutation[axis], &permutation[tape_below(tape, axis + 1)]);
    if (kind != REVERSED_BY_DEFAULT && rank > 0)
        node_set_ints(&node, builder->arena, "perm", permutation, rank);
    return builder_emit(builder, node);
}

static void insert_axis(LaneShape *shape, int position, Extent extent) {
    for (int axis = shape->rank++; axis > position; axis--)
        shape->dims[axis] = shape->dims[axis - 1];
    shape->dims[position] = extent;
}

static void merge_axes(const Builder *builder, LaneShape *shape, int first) {
    for (int lane = 0; lane < builder->lanes; lane++)
        shape->dims[first].at[lane] *= shape->dims[first + 1].at[lane];
    for (int axis = first + 2; axis < shape->rank; axis++)
        shape->dims[axis - 1] = shape->dims[axis];
    shape->rank--;
}

/* Splits off a factor that the extent has in every lane, or else 1. */
static void split_axis(Builder *builder, LaneShape *shape, int axis) {
    int64_t factor = 1 + tape_below(builder->tape, 8);
    for (int lane = 0; lane < builder->lanes; lane++) {
        if (shape->dims[axis].at[lane] % factor != 0) {
            factor--;
            lane = -1;
        }
    }
    for (int lane = 0; lane < builder->lanes; lane++)
        shape->dims[axis].at[lane] /= factor;
    insert_axis(shape, axis + tape_below(builder->tape, 2), extent_fixed(factor));
}

static void rearrange(Builder *builder, LaneShape *shape) {
    Tape *tape = builder->tape;
    enum { MERGE, SPLIT, EXCHANGE, DROP_ALL };
    int kind = TAPE_WEIGHTED(tape, 8, 8, 3, 1);
    if (kind == MERGE && shape->rank >= 2) {
        merge_axes(builder, shape, tape_below(tape, shape->rank - 1));
    } else if (kind == EXCHANGE && shape->rank >= 2) {
        int axis = tape_below(tape, shape->rank - 1);
        Extent held = shape->dims[axis];
        shape->dims[axis] = shape->dims[axis + 1];
        shape->dims[axis + 1] = held;
    } else if (shape->rank == 0) {
        insert_axis(shape, 0, extent_fixed(1));
    } else if (kind == DROP_ALL && shape_room(builder, shape) == builder->features.element_limit) {
        shape->rank = 0;
    } else if (shape->rank < MAX_RANK) {
        split_axis(builder, shape, tape_below(tape, shape->rank));
    }
}

ValueId generate_reshape(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ValueId input = main_operand(builder, op, ANY_RANK);
    LaneShape old = shape_of(builder, input);
    LaneShape shape = old;
    for (int changes = 1 + tape_below(tape, 3); changes > 0; changes--)
        rearrange(builder, &shape);
    bool allows_zero =
        builder->model->opset >= 14 && tape_chance(tape, builder->features.empty_tensors ? 70 : 12);
    bool has_free_axis = false;
    for (int axis = 0; axis < shape.rank; axis++) {
        int percent = extent_is_fixed(builder, &shape.dims[axis]) ? 15 : 55;
        if (!allows_zero && axis < old.rank &&
            extent_equal(builder, &shape.dims[axis], &old.dims[axis]) &&
            tape_chance(tape, percent)) {
            shape.dims[axis] = extent_fixed(0);
        } else if (!has_free_axis && tape_chance(tape, percent)) {
            shape.dims[axis] = extent_fixed(-1);
            has_free_axis = true;
        }
    }
    Node node = DRAFT(builder, op, input, shape_operand(builder, &shape, input));
    if (allows_zero)
        node_set_int(&node, builder->arena, "allowzero", 1);
    return builder_emit(builder, node);
}

ValueId generate_concat(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    enum { MOST_PARTS = 4 };
    ValueId first = main_operand(builder, op, (Need){1, MAX_RANK});
    DType dtype = builder_dtype(builder, first);
    LaneShape full = shape_of(builder, first);
    int axis = tape_below(tape, full.rank);
    int count = 1 + TAPE_WEIGHTED(tape, 1, 12, 5, 2);
    int main_position = tape_below(tape, count);
    ValueId parts[MOST_PARTS];
    for (int i = 0; i < count; i++) {
        parts[i] = i == main_position      ? first
                   : tape_chance(tape, 35) ? find_operand(builder, dtype, &full)
                                           : NO_VALUE;
        if (parts[i] != NO_VALUE)
            continue;
        LaneShape shape = full;
        shape.dims[axis] = extent_fixed(1);
        shape.dims[axis] = draw_extent(builder, shape_room(builder, &shape) / count, true);
        parts[i] = new_operand(builder, dtype, &shape, ROLE_DATA);
    }
    Node node = builder_draft(builder, op, parts, (size_t)count);
    node_set_int(&node, builder->arena, "axis", draw_axis_spelling(builder, axis, full.rank));
    return builder_emit(builder, node);
}

ValueId generate_shape(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ValueId input =
        main_operand(builder, op, (Need){builder->features.empty_tensors ? 0 : 1, MAX_RANK});
    Node node = DRAFT(builder, op, input);
    /* Bounds past the rank are clamped. */
    int reach = shape_of(builder, input).rank + 1;
    if (builder->model->opset >= 15 && tape_chance(tape, 50))
        node_set_int(&node, builder->arena, "start", tape_below(tape, 2 * reach + 1) - reach);
    if (builder->model->opset >= 15 && tape_chance(tape, 50))
        node_set_int(&node, builder->arena, "end", tape_below(tape, 2 * reach + 1) - reach);
    return builder_emit(builder, node);
}

ValueId generate_flatten(Builder *builder, OpKind op) {
    ValueId input = main_operand(builder, op, (Need){0, MAX_RANK});
    Node node = DRAFT(builder, op, input);
    int rank = rank_of(builder, input);
    int axis = tape_below(builder->tape, rank + 1);
    if (axis == rank)
        node_set_int(&node, builder->arena, "axis", axis);
    else
        set_axis(builder, &node, axis, rank, 1);
    return builder_emit(builder, node);
}

static LaneShape draw_squeezable(Builder *builder, int rank) {
    LaneShape shape = draw_shape(builder, rank);
    int axes[MAX_RANK];
    for (int i = draw_some_axes(builder, rank, 1, axes); i-- > 0;)
        shape.dims[axes[i]] = extent_fixed(1);
    return shape;
}

ValueId generate_squeeze(Builder *builder, OpKind op) {
    ValueId input = main_operand(builder, op, (Need){1, MAX_RANK, ROLE_DATA, draw_squeezable});
    Node node = DRAFT(builder, op, input);
    LaneShape full = shape_of(builder, input);
    Extent one = extent_fixed(1);
    int axes[MAX_RANK];
    int count = 0;
    /* Before opset 11, ONNX's shape inference takes the axes to be in order. */
    bool backwards = builder->model->opset >= 11 && tape_chance(builder->tape, 50);
    for (int step = 0; step < full.rank; step++) {
        int axis = backwards ? full.rank - 1 - step : step;
        if (extent_equal(builder, &full.dims[axis], &one) &&
            (count == 0 || tape_chance(builder->tape, 60)))
            axes[count++] = axis;
    }
    /* Without axes, ONNX cannot infer the rank past a symbolic extent. */
    bool lists_axes =
        !lane_shape_is_fixed(builder, &full) || (count > 0 && !tape_chance(builder->tape, 20));
    builder->failed |= lists_axes && count == 0;
    if (lists_axes)
        set_axes(builder, &node, 1, DTYPE_INT64, axes, count, full.rank);
    return builder_emit(builder, node);
}

ValueId generate_unsqueeze(Builder *builder, OpKind op) {
    ValueId input = main_operand(builder, op, (Need){0, USUAL_MOST_RANK});
    Node node = DRAFT(builder, op, input);
    int count = 1 + tape_chance(builder->tape, 30);
    int rank = rank_of(builder, input) + count;
    int axes[MAX_RANK] = {tape_below(builder->tape, rank)};
    axes[1] = count > 1 ? (axes[0] + 1 + tape_below(builder->tape, rank - 1)) % rank : 0;
    set_axes(builder, &node, 1, DTYPE_INT64, axes, count, rank);
    return builder_emit(builder, node);
}
