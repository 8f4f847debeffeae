#include "fuzz/gen/ops/window.h"

LaneShape draw_image(Builder *builder, int rank) {
    static const int64_t channels[] = {1, 2, 3, 4, 6, 8, 15, 16, 17, 32};
    Tape *tape = builder->tape;
    if (tape_chance(tape, 20))
        return draw_shape(builder, rank);
    LaneShape shape = {
        2,
        {draw_extent(builder, 3, true),
         extent_fixed(channels[tape_below(
             tape, builder->features.element_limit > 256 ? COUNT_OF(channels) : 5)])}};
    while (shape.rank < rank) {
        int64_t side =
            (int64_t)pow((double)shape_room(builder, &shape) / 2, 1.0 / (rank - shape.rank));
        int64_t margin = side > 3 ? tape_below(tape, 4) : 0;
        shape.dims[shape.rank++] =
            extent_scaled(builder, draw_extent(builder, side - margin, true), 1, margin);
    }
    return shape;
}

ValueId image_operand(Builder *builder, OpKind op, int least_rank, int most_rank) {
    return main_operand(builder, op, (Need){least_rank, most_rank, ROLE_DATA, draw_image});
}

static void place_axis(Builder *builder, const Node *node, int64_t extent, int i,
                       Placement *placement) {
    Tape *tape = builder->tape;
    int64_t kernel = 1 + TAPE_WEIGHTED(tape, 5, 6, 9, 1, 1);
    int64_t dilation =
        has_attribute(builder, node, "dilations") ? 1 + TAPE_WEIGHTED(tape, 14, 3, 1) : 1;
    int64_t *pads[] = {&placement->pads[i], &placement->pads[placement->rank + i]};
    if (placement->auto_pad == AUTO_PAD_NOT_SET && tape_chance(tape, 60)) {
        /* Pads as wide as the kernel are valid, and rare. */
        int bound = (int)kernel + tape_chance(tape, 4);
        *pads[0] = tape_below(tape, bound);
        *pads[1] = tape_chance(tape, 35) ? tape_below(tape, bound) : *pads[0];
    }
    bool is_same =
        placement->auto_pad == AUTO_PAD_SAME_UPPER || placement->auto_pad == AUTO_PAD_SAME_LOWER;
    while (node->op != OP_CONV_TRANSPOSE && !is_same && kernel > 1 &&
           (kernel - 1) * dilation >= extent + *pads[0] + *pads[1]) {
        if (dilation > 1) {
            dilation--;
            continue;
        }
        kernel--;
        for (int side = 0; side < 2; side++)
            *pads[side] -= *pads[side] >= kernel;
    }
    placement->kernel[i] = kernel;
    placement->dilations[i] = dilation;
    placement->strides[i] = 1 + TAPE_WEIGHTED(tape, 10, 6, 1);
}

Placement draw_placement(Builder *builder, Node *node, const LaneShape *input) {
    Placement placement = {input->rank - 2,
                           builder->typical || !has_attribute(builder, node, "auto_pad")
                               ? AUTO_PAD_NOT_SET
                               : (AutoPad)TAPE_WEIGHTED(builder->tape, 14, 2, 2, 2)};
    for (int i = 0; i < placement.rank; i++)
        place_axis(builder, node, extent_least(builder, &input->dims[i + 2]), i, &placement);
    set_choice(builder, node, "auto_pad", (int)placement.auto_pad);
    const AttributeSpec *kernel = op_attribute(node->op, "kernel_shape");
    if (kernel && (kernel->required || tape_chance(builder->tape, 60)))
        node_set_ints(node, builder->arena, "kernel_shape", placement.kernel, placement.rank);
    set_ints(builder, node, "strides", placement.strides, placement.rank, 1);
    set_ints(builder, node, "dilations", placement.dilations, placement.rank, 1);
    if (placement.auto_pad == AUTO_PAD_NOT_SET)
        set_ints(builder, node, "pads", placement.pads, 2 * placement.rank, 0);
    return placement;
}

LaneShape placed_shape(const Builder *builder, const Placement *placement, const LaneShape *input) {
    LaneShape placed = *input;
    bool is_same =
        placement->auto_pad == AUTO_PAD_SAME_UPPER || placement->auto_pad == AUTO_PAD_SAME_LOWER;
    for (int i = 0; i < placement->rank; i++) {
        int64_t gained = is_same ? 0
                                 : placement->pads[i] + placement->pads[placement->rank + i] -
                                       (placement->kernel[i] - 1) * placement->dilations[i];
        placed.dims[i + 2] = extent_in_blocks(
            builder, extent_scaled(builder, input->dims[i + 2], 1, gained), placement->strides[i]);
    }
    return placed;
}

static void draw_transposed_size(Builder *builder, Node *node, const LaneShape *input,
                                 const Placement *placement) {
    int64_t extra[MAX_SPATIAL_RANK];
    int64_t sizes[MAX_SPATIAL_RANK];
    bool pads_output = tape_chance(builder->tape, 40);
    for (int i = 0; i < placement->rank; i++) {
        extra[i] = pads_output ? tape_below(builder->tape, (int)placement->strides[i]) : 0;
        sizes[i] = placement->strides[i] * (input->dims[i + 2].at[0] - 1) + extra[i] +
                   (placement->kernel[i] - 1) * placement->dilations[i] + 1 -
                   tape_below(builder->tape, (int)placement->kernel[i]);
    }
    set_ints(builder, node, "output_padding", extra, placement->rank, 0);
    LaneShape spatial = shape_part(input, 2, input->rank);
    if (lane_shape_is_fixed(builder, &spatial) && placement->auto_pad != AUTO_PAD_VALID &&
        !node_attribute(node, "pads") && tape_chance(builder->tape, 35))
        node_set_ints(node, builder->arena, "output_shape", sizes, placement->rank);
}

ConvDraft draft_conv(Builder *builder, OpKind op) {
    ValueId input = image_operand(builder, op, 3, USUAL_SPATIAL_RANK + 2);
    ConvDraft draft = {DRAFT(builder, op, input)};
    LaneShape full = shape_of(builder, input);
    draft.placement = draw_placement(builder, &draft.node, &full);
    Extent channels = full.dims[1];
    int64_t groups = tape_chance(builder->tape, 40) ? draw_divisor(builder, &channels, 64) : 1;
    set_int(builder, &draft.node, "group", groups, 1);
    full.dims[1] = extent_fixed(groups);
    int64_t room = shape_room(builder, &full) / (op == OP_CONV_TRANSPOSE ? 4 : 1);
    Extent group_features = draw_extent(builder, room < 33 ? room : 33, false);
    Extent features = extent_scaled(builder, group_features, groups, 0);
    draft.features = *LANE_SHAPE(features);
    draft.weights = op == OP_CONV_TRANSPOSE
                        ? *LANE_SHAPE(channels, group_features)
                        : *LANE_SHAPE(features, extent_in_blocks(builder, channels, groups));
    for (int i = 0; i < draft.placement.rank; i++)
        draft.weights.dims[draft.weights.rank++] = extent_fixed(draft.placement.kernel[i]);
    return draft;
}

ValueId generate_conv(Builder *builder, OpKind op) {
    ConvDraft draft = draft_conv(builder, op);
    LaneShape full = shape_of(builder, node_input(&draft.node, 0));
    draw_input(builder, &draft.node, 1, &draft.weights, ROLE_WEIGHT);
    if (tape_chance(builder->tape, 55))
        draw_input(builder, &draft.node, 2, &draft.features, ROLE_WEIGHT);
    if (op == OP_CONV_TRANSPOSE)
        draw_transposed_size(builder, &draft.node, &full, &draft.placement);
    return builder_emit(builder, draft.node);
}

static void draw_order(Builder *builder, Node *node) {
    set_int(builder, node, "p", 1 + (1 + TAPE_WEIGHTED(builder->tape, 5, 2, 1, 3)) % 4, 2);
}

ValueId generate_pool(Builder *builder, OpKind op) {
    ValueId input = image_operand(builder, op, 3, USUAL_SPATIAL_RANK + 2);
    Node node = DRAFT(builder, op, input);
    LaneShape full = shape_of(builder, input);
    draw_placement(builder, &node, &full);
    draw_flag(builder, &node, "ceil_mode", 30);
    draw_flag(builder, &node, "count_include_pad", 45);
    draw_order(builder, &node);
    builder_add_output(builder, &node);
    bool has_indices = has_attribute(builder, &node, "storage_order") && !builder->typical &&
                       tape_chance(builder->tape, 25);
    if (has_indices)
        builder_add_output(builder, &node);
    draw_flag(builder, &node, "storage_order", has_indices ? 40 : 5);
    return builder_emit(builder, node);
}

ValueId generate_global_pool(Builder *builder, OpKind op) {
    Node node = DRAFT(builder, op, image_operand(builder, op, 3, MAX_RANK));
    draw_order(builder, &node);
    return builder_emit(builder, node);
}

ValueId generate_grid_sample(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    bool only_images = builder->model->opset < 20;
    ValueId input =
        image_operand(builder, op, only_images ? 4 : 3, only_images ? 4 : USUAL_SPATIAL_RANK + 2);
    Node node = DRAFT(builder, op, input);
    LaneShape full = shape_of(builder, input);
    DType dtype = builder_dtype(builder, input);
    LaneShape output = shape_part(&full, 0, 2);
    LaneShape grid = shape_part(&full, 0, 1);
    while (output.rank < full.rank) {
        int64_t room = shape_room(builder, &output) / 3;
        grid.dims[grid.rank] = draw_extent(builder, room < 9 ? room : 9, true);
        output.dims[output.rank++] = grid.dims[grid.rank++];
    }
    grid.dims[grid.rank++] = extent_fixed(full.rank - 2);
    DTypeSet grid_dtypes = op_operand_dtypes(op, 1, builder->model->opset);
    DType grid_dtype = dtype_in(dtype, grid_dtypes) && !tape_chance(tape, 10)
                           ? dtype
                           : draw_other_dtype(builder, op, grid_dtypes);
    set_input(
        builder, &node, 1,
        new_operand(builder, grid_dtype, &grid, tape_chance(tape, 50) ? ROLE_SMALL : ROLE_UNIT));
    if (dtype_is_float(dtype))
        draw_choice(builder, &node, "mode");
    else
        set_choice(builder, &node, "mode", GRID_NEAREST);
    draw_choice(builder, &node, "padding_mode");
    draw_flag(builder, &node, "align_corners", 45);
    return builder_emit(builder, node);
}
