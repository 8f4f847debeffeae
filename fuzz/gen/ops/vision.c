#include "graph/ops/vision.h"

#include "fuzz/gen/indices.h"
#include "fuzz/gen/ops/window.h"

static LaneShape draw_scores(Builder *builder, int rank) {
    LaneShape shape = {rank};
    for (int axis = 0; axis < rank; axis++)
        shape.dims[axis] = draw_extent(builder, axis < rank - 1 ? 3 : 24, true);
    return shape;
}

ValueId generate_suppression(Builder *builder, OpKind op) {
    static const double overlaps[] = {0.5, 0.3, 0.1, 0.7, 0, 1};
    Tape *tape = builder->tape;
    ValueId scores = main_operand(builder, op, (Need){3, 3, ROLE_UNIT, draw_scores});
    LaneShape full = shape_of(builder, scores);
    Node node = DRAFT(builder, op, NO_VALUE, scores);
    bool by_centers = draw_flag(builder, &node, "center_point_box", 35);
    set_input(builder, &node, 0,
              new_input(builder, DTYPE_FLOAT32,
                        LANE_SHAPE(full.dims[0], full.dims[2], extent_fixed(4)),
                        by_centers ? ROLE_POSITIVE : ROLE_WEIGHT));
    set_input(builder, &node, SUPPRESSION_MOST_BOXES,
              scalar_operand(builder, DTYPE_INT64,
                             tape_chance(tape, 50) ? 1 + tape_below(tape, 4) : 100, false));
    if (tape_chance(tape, 85))
        set_input(builder, &node, SUPPRESSION_OVERLAP,
                  scalar_operand(builder, DTYPE_FLOAT32, TAPE_PICK(tape, overlaps), false));
    BallCensus range = builder_range(builder, scores);
    if (tape_chance(tape, 50))
        set_input(
            builder, &node, SUPPRESSION_LEAST_SCORE,
            scalar_operand(builder, DTYPE_FLOAT32,
                           range.least + (range.greatest - range.least) * tape_below(tape, 6) / 8,
                           false));
    return builder_emit(builder, node);
}

/* Each row ends with x1, y1, x2 and y2, and may start with its sample. Some reach past the image.
 */
static ValueId draw_regions(Builder *builder, Node *node, Extent count, int64_t numbers) {
    static const float scales[] = {1, 0.5F, 0.25F, 2, 0.3F};
    DRAW_FLOAT(builder, node, "spatial_scale", scales);
    LaneShape image = shape_of(builder, node_input(node, 0));
    double reach =
        (tape_chance(builder->tape, 25) ? 0.8 : 0.5) / node_float(node, "spatial_scale", 1);
    double middle = 0.5 / node_float(node, "spatial_scale", 1);
    Tensor lanes[MAX_LANES] = {0};
    draw_lanes(builder, node_data_dtype(builder->model, node),
               LANE_SHAPE(count, extent_fixed(numbers)), ROLE_UNIT, lanes);
    RUNS_EACH(lane, builder) {
        Tensor *rows = &lanes[lane];
        for (int64_t start = 0; start < tensor_count(rows); start += numbers) {
            if (numbers > 4)
                tensor_set_real(
                    rows, start,
                    (double)(start / numbers %
                             (image.dims[0].at[lane] > 0 ? image.dims[0].at[lane] : 1)));
            for (int k = 0; k < 2; k++) {
                int64_t at = start + numbers - 4 + k;
                double side = (double)image.dims[3 - k].at[lane] - 1;
                double ends[] = {tensor_real(rows, at), tensor_real(rows, at + 2)};
                tensor_set_real(rows, at, side * (middle + reach * fmin(ends[0], ends[1])));
                tensor_set_real(rows, at + 2, side * (middle + reach * fmax(ends[0], ends[1])));
            }
        }
    }
    return builder_input(builder, lanes);
}

ValueId generate_roi_align(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ValueId input = image_operand(builder, op, 4, 4);
    Node node = DRAFT(builder, op, input);
    Extent count = draw_extent(builder, 4, true);
    set_input(builder, &node, 1, draw_regions(builder, &node, count, 4));
    set_input(
        builder, &node, 2,
        numbers_below(builder, DTYPE_INT64, LANE_SHAPE(count), shape_of(builder, input).dims[0]));
    draw_choice(builder, &node, "mode");
    draw_choice(builder, &node, "coordinate_transformation_mode");
    set_int(builder, &node, "output_height", 1 + tape_below(tape, 4), 1);
    set_int(builder, &node, "output_width", 1 + tape_below(tape, 4), 1);
    set_int(builder, &node, "sampling_ratio", (1 + tape_below(tape, 4)) % 4, 0);
    return builder_emit(builder, node);
}

ValueId generate_roi_pool(Builder *builder, OpKind op) {
    Node node = DRAFT(builder, op, image_operand(builder, op, 4, 4));
    set_input(builder, &node, 1, draw_regions(builder, &node, draw_extent(builder, 4, true), 5));
    int64_t pooled[2];
    for (int i = 0; i < 2; i++)
        pooled[i] = 1 + tape_below(builder->tape, 3);
    node_set_ints(&node, builder->arena, "pooled_shape", pooled, 2);
    return builder_emit(builder, node);
}

ValueId generate_max_unpool(Builder *builder, OpKind op) {
    ValueId input = image_operand(builder, op, 3, USUAL_SPATIAL_RANK + 2);
    Node node = DRAFT(builder, op, input);
    LaneShape full = shape_of(builder, input);
    Placement placement = draw_placement(builder, &node, &full);
    LaneShape output = full;
    for (int i = 0; i < placement.rank; i++)
        output.dims[i + 2] =
            extent_scaled(builder, full.dims[i + 2], placement.strides[i],
                          placement.kernel[i] - placement.strides[i] - placement.pads[i] -
                              placement.pads[placement.rank + i]);
    IndexPlan plan = {{1, {extent_of_all(builder, &output)}}, .repeats = TUPLES_DIFFER};
    builder->failed |= extent_least(builder, &plan.bounds.dims[0]) <= 0;
    set_input(builder, &node, 1, index_operand(builder, DTYPE_INT64, &full, &plan));
    if (!builder->failed && tape_chance(builder->tape, 30)) {
        output.dims[output.rank - 1] =
            extent_scaled(builder, output.dims[output.rank - 1], 1, tape_below(builder->tape, 2));
        set_input(builder, &node, 2, shape_operand(builder, &output, input));
    }
    return builder_emit(builder, node);
}

ValueId generate_deform_conv(Builder *builder, OpKind op) {
    ConvDraft draft = draft_conv(builder, op);
    Node *node = &draft.node;
    LaneShape full = shape_of(builder, node_input(node, 0));
    int64_t taps = tape_chance(builder->tape, 40) ? draw_divisor(builder, &full.dims[1], 3) : 1;
    set_int(builder, node, "offset_group", taps, 1);
    for (int i = 0; i < draft.placement.rank; i++)
        taps *= draft.placement.kernel[i];
    LaneShape shape = placed_shape(builder, &draft.placement, &full);
    for (int axis = 2; axis < shape.rank; axis++)
        builder->failed |= extent_least(builder, &shape.dims[axis]) <= 0;
    if (builder->failed)
        return NO_VALUE;
    draw_input(builder, node, 1, &draft.weights, ROLE_WEIGHT);
    shape.dims[1] = extent_fixed(taps * draft.placement.rank);
    draw_input(builder, node, 2, &shape, ROLE_SMALL);
    if (tape_chance(builder->tape, 50))
        draw_input(builder, node, 3, &draft.features, ROLE_WEIGHT);
    shape.dims[1] = extent_fixed(taps);
    if (tape_chance(builder->tape, 50))
        draw_input(builder, node, 4, &shape, ROLE_UNIT);
    return builder_emit(builder, *node);
}

ValueId generate_affine_grid(Builder *builder, OpKind op) {
    LaneShape size = draw_image(builder, 4 + tape_chance(builder->tape, 30));
    size.dims[1] = extent_fixed(1 + tape_below(builder->tape, 3));
    ValueId theta = shaped_operand(
        builder, op,
        LANE_SHAPE(size.dims[0], extent_fixed(size.rank - 2), extent_fixed(size.rank - 1)),
        ROLE_WEIGHT);
    Node node = DRAFT(builder, op, theta, shape_operand(builder, &size, theta));
    draw_flag(builder, &node, "align_corners", 50);
    return builder_emit(builder, node);
}

ValueId generate_col2im(Builder *builder, OpKind op) {
    Node node = {op};
    LaneShape image = draw_image(builder, 4 + tape_chance(builder->tape, 25));
    image.dims[1] = extent_fixed(1 + tape_below(builder->tape, 2));
    Placement placement = draw_placement(builder, &node, &image);
    LaneShape placed = placed_shape(builder, &placement, &image);
    LaneShape block = {placement.rank};
    for (int i = 0; i < block.rank; i++) {
        block.dims[i] = extent_fixed(placement.kernel[i]);
        builder->failed |= extent_least(builder, &placed.dims[i + 2]) <= 0;
    }
    if (builder->failed)
        return NO_VALUE;
    LaneShape places = shape_part(&placed, 2, placed.rank);
    LaneShape spatial = shape_part(&image, 2, image.rank);
    set_input(builder, &node, 0,
              shaped_operand(
                  builder, op,
                  LANE_SHAPE(image.dims[0],
                             extent_product(builder, image.dims[1], extent_of_all(builder, &block)),
                             extent_of_all(builder, &places)),
                  ROLE_DATA));
    set_input(builder, &node, 1, shape_operand(builder, &spatial, NO_VALUE));
    set_input(builder, &node, 2, shape_operand(builder, &block, NO_VALUE));
    return builder_emit(builder, node);
}

ValueId generate_center_crop_pad(Builder *builder, OpKind op) {
    ValueId input = main_operand(builder, op, (Need){1, MAX_RANK});
    Node node = DRAFT(builder, op, input);
    LaneShape full = shape_of(builder, input);
    int axes[MAX_RANK];
    int64_t spelled[MAX_RANK];
    bool lists_axes = tape_chance(builder->tape, 50);
    LaneShape sizes = {lists_axes ? draw_some_axes(builder, full.rank, 1, axes) : full.rank};
    for (int i = 0; i < sizes.rank; i++) {
        int axis = lists_axes ? axes[i] : i;
        spelled[i] = draw_axis_spelling(builder, axis, full.rank);
        sizes.dims[i] = draw_extent(builder, full.dims[axis].at[FIRST_RUN_LANE] + 3, true);
    }
    if (lists_axes)
        node_set_ints(&node, builder->arena, "axes", spelled, sizes.rank);
    set_input(builder, &node, 1, shape_operand(builder, &sizes, input));
    return builder_emit(builder, node);
}
