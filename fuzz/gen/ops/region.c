#include "graph/ops/region.h"

#include "fuzz/gen/steps.h"

ValueId generate_expand(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ValueId input = main_operand(builder, op, (Need){0, USUAL_MOST_RANK});
    LaneShape full = shape_of(builder, input);
    Extent one = extent_fixed(1);
    LaneShape wanted = {tape_chance(tape, 50), {one}};
    for (int axis = 0; axis < full.rank; axis++)
        wanted.dims[wanted.rank++] = full.dims[axis];
    LaneShape result = wanted;
    for (int axis = 0; axis < wanted.rank; axis++) {
        if (extent_equal(builder, &wanted.dims[axis], &one))
            result.dims[axis] = wanted.dims[axis] =
                draw_extent(builder, shape_room(builder, &result), true);
        else if (tape_chance(tape, 35))
            wanted.dims[axis] = one;
    }
    if (wanted.rank > 1 && tape_chance(tape, 15))
        wanted = shape_part(&wanted, 1, wanted.rank);
    return builder_emit(builder, DRAFT(builder, op, input, shape_operand(builder, &wanted, input)));
}

ValueId generate_tile(Builder *builder, OpKind op) {
    ValueId input = main_operand(builder, op, (Need){1, MAX_RANK});
    Node node = DRAFT(builder, op, input);
    LaneShape full = shape_of(builder, input);
    int64_t room = shape_room(builder, &full);
    int64_t repeats[MAX_RANK];
    for (int axis = 0; axis < full.rank; axis++) {
        int64_t wanted = (1 + TAPE_WEIGHTED(builder->tape, 9, 6, 3, 1,
                                            builder->features.empty_tensors ? 3 : 0)) %
                         5;
        repeats[axis] = wanted <= room ? wanted : 1;
        room /= repeats[axis] > 0 ? repeats[axis] : 1;
    }
    set_list(builder, &node, 1, DTYPE_INT64, repeats, full.rank);
    return builder_emit(builder, node);
}

typedef struct {
    int64_t start;
    int64_t end;
    int64_t step;
} Span;

/* A span that has elements in every lane. Bounds are counted from either end, or lie past them. */
static Span draw_span(Builder *builder, const Extent *extent, DType dtype) {
    Tape *tape = builder->tape;
    static const int64_t steps[] = {1, 1, 1, 1, 2, -1, 3, -2, 1000, -1000};
    const int64_t far[] = {(int64_t)dtype_info(dtype)->highest, INT32_MAX, extent->at[LANE_MAX] + 2,
                           extent->at[LANE_MAX]};
    int64_t least = extent_least(builder, extent);
    int reach = least < 1 ? 1 : least > 1000 ? 1000 : (int)least;
    int64_t low = tape_chance(tape, 60) ? tape_below(tape, reach) : 0;
    int64_t high = low + tape_below(tape, reach - (int)low);
    Span span = {low, high + 1,
                 builder->model->opset < 10 || builder->typical ? 1 : TAPE_PICK(tape, steps)};
    if (span.step < 0)
        span = (Span){high, low > 0 ? low - 1 : -TAPE_PICK(tape, far) - 1, span.step};
    if (tape_chance(tape, 35))
        *(span.step > 0 ? &span.end : &span.start) = TAPE_PICK(tape, far);
    else if (tape_chance(tape, 35) && high + 1 < least)
        *(span.step > 0 ? &span.end : &span.start) -= least;
    if (tape_chance(tape, 20) && span.step > 0 &&
        (extent_is_fixed(builder, extent) || span.end >= extent->at[LANE_MAX]))
        span.start = low > 0 ? low - least : -TAPE_PICK(tape, far);
    if (builder->features.empty_tensors && tape_chance(tape, 30))
        span = (Span){span.end, span.start, span.step};
    return span;
}

ValueId generate_slice(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ValueId input = main_operand(builder, op, (Need){1, MAX_RANK});
    Node node = DRAFT(builder, op, input);
    LaneShape full = shape_of(builder, input);
    DType dtype = builder->model->opset < 10 ? DTYPE_INT64 : draw_index_dtype(builder, op, 1);
    int axes[MAX_RANK];
    int count = draw_some_axes(builder, full.rank, 1, axes);
    bool lists_axes = !tape_chance(tape, 15);
    int64_t lists[3][MAX_RANK];
    bool has_steps = builder->model->opset >= 10 && tape_chance(tape, 30);
    count = lists_axes ? count : full.rank;
    for (int i = 0; i < count; i++) {
        Span span = draw_span(builder, &full.dims[lists_axes ? axes[i] : i], dtype);
        lists[0][i] = span.start;
        lists[1][i] = span.end;
        lists[2][i] = span.step;
        has_steps |= span.step != 1;
    }
    set_list(builder, &node, 1, dtype, lists[0], count);
    set_list(builder, &node, 2, dtype, lists[1], count);
    if (lists_axes)
        set_axes(builder, &node, 3, dtype, axes, count, full.rank);
    if (has_steps)
        set_list(builder, &node, 4, dtype, lists[2], count);
    return builder_emit(builder, node);
}

ValueId generate_split(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ValueId input = main_operand(builder, op, (Need){1, MAX_RANK});
    Node node = DRAFT(builder, op, input);
    LaneShape full = shape_of(builder, input);
    int axis = tape_below(tape, full.rank);
    Extent rest = full.dims[axis];
    int64_t least = extent_least(builder, &rest) + 2 * (int64_t)builder->features.empty_tensors;
    int parts = 1 + TAPE_WEIGHTED(tape, 1, 8, 4, 2);
    parts = parts <= least ? parts : least > 0 ? (int)least : 1;
    if (tape_chance(tape, 40)) {
        parts = builder->model->opset < 18 ? (int)draw_divisor(builder, &rest, 4) : parts;
        set_int(builder, &node, "num_outputs", parts, 0);
    } else {
        LaneShape sizes = {parts};
        for (int i = 0; i < parts - 1; i++) {
            int64_t spare = extent_least(builder, &rest) - (parts - 1 - i);
            int64_t size = spare < 1 ? 0 : 1 + tape_below(tape, 65536) % spare;
            sizes.dims[i] = extent_fixed(size);
            rest = extent_scaled(builder, rest, 1, -size);
        }
        sizes.dims[parts - 1] = rest;
        if (builder->model->opset < 13)
            set_list(builder, &node, 1, DTYPE_INT64, shape_in_lane(&sizes, FIRST_RUN_LANE).dims,
                     parts);
        else
            set_input(builder, &node, 1, shape_operand(builder, &sizes, input));
    }
    set_axis(builder, &node, axis, full.rank, 0);
    for (int i = 0; i < parts; i++)
        builder_add_output(builder, &node);
    return builder_emit(builder, node);
}

ValueId generate_pad(Builder *builder, OpKind op) {
    static const float values[] = {0, 1, -1, 0.5F, 7, -100, -INFINITY};
    Tape *tape = builder->tape;
    ValueId input = main_operand(builder, op, (Need){1, MAX_RANK});
    Node node = DRAFT(builder, op, input);
    LaneShape full = shape_of(builder, input);
    PadMode mode = builder->typical ? PAD_CONSTANT : (PadMode)draw_choice(builder, &node, "mode");
    int axes[MAX_RANK];
    bool lists_axes = builder->model->opset >= 18 && !builder->typical && tape_chance(tape, 30);
    int count = lists_axes ? draw_some_axes(builder, full.rank, 1, axes) : full.rank;
    bool only_spatial = builder->typical || (!lists_axes && full.rank > 2 && tape_chance(tape, 60));
    bool cuts = !builder->typical && tape_chance(tape, 15);
    bool past_the_axis = mode != PAD_REFLECT || tape_chance(tape, 15);
    int64_t pads[2 * MAX_RANK];
    for (int i = 0; i < 2 * count; i++) {
        int axis = lists_axes ? axes[i % count] : i % count;
        int64_t least = extent_least(builder, &full.dims[axis]);
        pads[i] = only_spatial && axis < 2 ? 0 : TAPE_WEIGHTED(tape, 8, 8, 4, 1, 1);
        if (cuts && 2 * pads[i] < least && tape_chance(tape, 50))
            pads[i] = -pads[i];
        if ((!past_the_axis || (mode == PAD_REFLECT && least == 1)) && pads[i] >= least)
            pads[i] = 0;
    }
    set_list(builder, &node, 1, DTYPE_INT64, pads, 2 * count);
    float value = values[tape_below(tape, COUNT_OF(values) - !builder->features.special_values)];
    if (!builder->typical && tape_chance(tape, mode == PAD_CONSTANT ? 60 : 10)) {
        if (builder->model->opset < 11)
            node_set_float(&node, builder->arena, "value", value);
        else
            set_input(builder, &node, 2,
                      scalar_operand(builder, builder_dtype(builder, input), value, false));
    }
    DType axes_dtype = draw_index_dtype(builder, op, 3);
    if (lists_axes)
        set_axes(builder, &node, 3, axes_dtype, axes, count, full.rank);
    /* ONNX's shape inference reads constant axes as int64, whatever they are. */
    builder->failed |= lists_axes && axes_dtype != DTYPE_INT64 &&
                       !value_ids_contain(&builder->model->graph.inputs, node_input(&node, 3));
    return builder_emit(builder, node);
}

/* Small extents, of which the channels hold blocks of 2 or 3, and so do the rows and columns. */
static LaneShape draw_blocks(Builder *builder, int rank) {
    int64_t block = 1 + TAPE_WEIGHTED(builder->tape, 1, 12, 3);
    bool in_channels = !tape_chance(builder->tape, 50);
    LaneShape shape = {rank};
    for (int axis = 0; axis < rank; axis++)
        shape.dims[axis] = extent_scaled(builder, draw_extent(builder, 3, true),
                                         axis == 1 && in_channels   ? block * block
                                         : axis > 1 && !in_channels ? block
                                                                    : 1,
                                         0);
    return shape;
}

ValueId generate_blocks(Builder *builder, OpKind op) {
    ValueId input = main_operand(builder, op, (Need){4, 4, ROLE_DATA, draw_blocks});
    Node node = DRAFT(builder, op, input);
    LaneShape full = shape_of(builder, input);
    int64_t block = 1;
    for (int64_t larger = 2; larger <= 4; larger++) {
        bool fits = true;
        for (int lane = 0; lane < builder->lanes; lane++)
            fits &= op == OP_DEPTH_TO_SPACE
                        ? full.dims[1].at[lane] % (larger * larger) == 0
                        : full.dims[2].at[lane] % larger + full.dims[3].at[lane] % larger == 0;
        block = fits && (block == 1 || tape_chance(builder->tape, 50)) ? larger : block;
    }
    /* A block of 1 moves nothing. */
    builder->failed |= block == 1 && tape_chance(builder->tape, 85);
    node_set_int(&node, builder->arena, "blocksize", block);
    draw_choice(builder, &node, "mode");
    return builder_emit(builder, node);
}

ValueId generate_trilu(Builder *builder, OpKind op) {
    static const double diagonals[] = {0, 1, -1, 2, -2, 5, -5, 1000, -1000};
    ValueId input = main_operand(builder, op, (Need){2, MAX_RANK});
    Node node = DRAFT(builder, op, input);
    if (tape_chance(builder->tape, 70))
        set_input(builder, &node, 1,
                  scalar_operand(builder, DTYPE_INT64, TAPE_PICK(builder->tape, diagonals), false));
    set_int(builder, &node, "upper", !tape_chance(builder->tape, 50), 1);
    return builder_emit(builder, node);
}
