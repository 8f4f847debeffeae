#include "graph/ops/resize.h"

#include "fuzz/gen/steps.h"

typedef struct {
    LaneShape input;
    bool resized[MAX_RANK];
    int listed[MAX_RANK]; /* the axes that roi, scales and sizes speak of */
    int count;
    bool lists_axes;
} Axes;

static Axes draw_axes(Builder *builder, ValueId input) {
    Tape *tape = builder->tape;
    Axes axes = {shape_of(builder, input)};
    int rank = axes.input.rank;
    enum { SPATIAL, LAST, CHANNELS_LAST, ANY };
    int kind = TAPE_WEIGHTED(tape, 10, 2, rank > 2 ? 2 : 0, 3);
    int surely = tape_below(tape, rank);
    for (int axis = 0; axis < rank; axis++) {
        const bool by_kind[] = {axis >= rank - 2 || axis >= 2, axis == rank - 1,
                                axis > 0 && axis < rank - 1,
                                axis == surely || tape_chance(tape, 35)};
        axes.resized[axis] = by_kind[kind];
    }
    axes.lists_axes = builder->model->opset >= 18 && tape_chance(tape, 35);
    bool backwards = axes.lists_axes && tape_chance(tape, 30);
    for (int step = 0; step < rank; step++) {
        int axis = backwards ? rank - 1 - step : step;
        if (axes.resized[axis] || !axes.lists_axes)
            axes.listed[axes.count++] = axis;
    }
    return axes;
}

static ValueId draw_scales(Builder *builder, const Axes *axes) {
    static const float scales[] = {2,     2, 0.5F,  1.5F, 3,    0.75F, 0.6F,
                                   1.25F, 4, 0.25F, 1,    2.3F, 0.34F, 1.1F};
    Tensor tensor = tensor_new(builder->arena, DTYPE_FLOAT32, &(Shape){1, {axes->count}});
    double room = (double)shape_room(builder, &axes->input);
    for (int i = 0; i < axes->count; i++) {
        double scale = axes->resized[axes->listed[i]] ? TAPE_PICK(builder->tape, scales) : 1;
        bool vanishes = (double)axes->input.dims[axes->listed[i]].at[LANE_MIN] * scale < 1 &&
                        !builder->features.empty_tensors;
        if (scale > room || vanishes)
            scale = 1 / scale <= room ? 1 / scale : 1;
        room /= fmax(scale, 1);
        tensor_set_real(&tensor, i, scale);
    }
    return given_operand(builder, tensor, true);
}

static ValueId draw_sizes(Builder *builder, const Axes *axes, ValueId input) {
    LaneShape output = axes->input;
    for (int axis = 0; axis < output.rank; axis++)
        if (axes->resized[axis])
            output.dims[axis] = extent_fixed(1);
    LaneShape sizes = {axes->count};
    for (int i = 0; i < axes->count; i++) {
        int axis = axes->listed[i];
        if (axes->resized[axis])
            output.dims[axis] = draw_extent(builder, shape_room(builder, &output), true);
        sizes.dims[i] = output.dims[axis];
    }
    /* Within a subgraph, ONNX infers that sizes which a Concat has joined are empty. */
    return (builder->depth > 0 ? shape_piece : shape_operand)(builder, &sizes, input);
}

static ValueId draw_roi(Builder *builder, const Axes *axes, DType data_dtype) {
    static const double starts[] = {0, 0.25, 0.1, 0.4, -0.25, 0.75, 1};
    static const double ends[] = {1, 0.75, 0.6, 0.9, 1.25, 0.25, 1.7};
    DType dtype = (data_dtype == DTYPE_FLOAT16 || data_dtype == DTYPE_FLOAT64) &&
                          tape_chance(builder->tape, 50)
                      ? data_dtype
                      : DTYPE_FLOAT32;
    Tensor roi = tensor_new(builder->arena, dtype, &(Shape){1, {2 * (int64_t)axes->count}});
    for (int i = 0; i < axes->count; i++) {
        bool crops = axes->resized[axes->listed[i]];
        tensor_set_real(&roi, i, crops ? TAPE_PICK(builder->tape, starts) : 0);
        tensor_set_real(&roi, axes->count + i, crops ? TAPE_PICK(builder->tape, ends) : 1);
    }
    return given_operand(builder, roi, true);
}

/* Before opset 13, an operand is left out by being empty. */
static ValueId left_out(Builder *builder) {
    if (builder->model->opset >= 13)
        return NO_VALUE;
    return constant_operand(builder, tensor_new(builder->arena, DTYPE_FLOAT32, &(Shape){1, {0}}));
}

static void draw_filter(Builder *builder, Node *node, ResizeMode mode) {
    static const float coefficients[] = {-0.5F, -0.75F, -1, -0.6F};
    Tape *tape = builder->tape;
    set_choice(builder, node, "mode", (int)mode);
    if (mode == RESIZE_NEAREST) {
        set_choice(builder, node, "nearest_mode", tape_below(tape, ROUND_CEIL + 1));
        return;
    }
    if (mode == RESIZE_CUBIC && tape_chance(tape, 40))
        node_set_float(node, builder->arena, "cubic_coeff_a", TAPE_PICK(tape, coefficients));
    if (tape_chance(tape, mode == RESIZE_CUBIC ? 35 : 10))
        node_set_int(node, builder->arena, "exclude_outside", 1);
    if (builder->model->opset >= 18 && tape_chance(tape, 30))
        node_set_int(node, builder->arena, "antialias", 1);
}

ValueId generate_resize(Builder *builder, OpKind op) {
    static const float extrapolations[] = {10, -1, 0.5F, 0};
    Tape *tape = builder->tape;
    int opset = builder->model->opset;
    ValueId input = main_operand(builder, op, (Need){1, MAX_RANK});
    DType dtype = builder_dtype(builder, input);
    Axes axes = draw_axes(builder, input);
    if (opset < 11) {
        Node node = DRAFT(builder, op, input, draw_scales(builder, &axes));
        set_choice(builder, &node, "mode",
                   dtype_is_float(dtype) ? tape_below(tape, RESIZE_LINEAR + 1) : RESIZE_NEAREST);
        return builder_emit(builder, node);
    }
    ResizeMapping mapping =
        (ResizeMapping)TAPE_WEIGHTED(tape, 5, 4, 4, 2, 3, opset >= 19 ? 3 : 0, opset < 13 ? 3 : 0);
    bool by_sizes = tape_chance(tape, mapping == MAPPING_CROP ? 90 : 50);
    ValueId roi = mapping == MAPPING_CROP ? draw_roi(builder, &axes, dtype) : left_out(builder);
    ValueId scales = by_sizes ? left_out(builder) : draw_scales(builder, &axes);
    Node node = DRAFT(builder, op, input, roi, scales,
                      by_sizes ? draw_sizes(builder, &axes, input) : NO_VALUE);

    set_choice(builder, &node, "coordinate_transformation_mode", (int)mapping);
    /* How interpolated integers round is not specified. */
    draw_filter(builder, &node,
                dtype_is_float(dtype) ? (ResizeMode)tape_below(tape, RESIZE_CUBIC + 1)
                                      : RESIZE_NEAREST);
    if (mapping == MAPPING_CROP && tape_chance(tape, 60))
        node_set_float(&node, builder->arena, "extrapolation_value",
                       TAPE_PICK(tape, extrapolations));
    if (by_sizes && opset >= 18 && tape_chance(tape, axes.lists_axes ? 40 : 8))
        set_choice(builder, &node, "keep_aspect_ratio_policy",
                   tape_below(tape, ASPECT_NOT_SMALLER + 1));
    int64_t spelled[MAX_RANK];
    for (int i = 0; axes.lists_axes && i < axes.count; i++)
        spelled[i] = draw_axis_spelling(builder, axes.listed[i], axes.input.rank);
    if (axes.lists_axes)
        node_set_ints(&node, builder->arena, "axes", spelled, axes.count);
    return builder_emit(builder, node);
}

ValueId generate_upsample(Builder *builder, OpKind op) {
    static const float scales[] = {2, 2, 3, 1, 1.5F, 1.25F, 2.3F};
    ValueId input = main_operand(builder, op, (Need){1, MAX_RANK});
    Node node = DRAFT(builder, op, input);
    Axes axes = draw_axes(builder, input);
    Tensor tensor = tensor_new(builder->arena, DTYPE_FLOAT32, &(Shape){1, {axes.count}});
    for (int axis = 0; axis < axes.count; axis++)
        tensor_set_real(&tensor, axis, axes.resized[axis] ? TAPE_PICK(builder->tape, scales) : 1);
    if (has_attribute(builder, &node, "scales"))
        node_set_tensor(&node, builder->arena, "scales", ATTRIBUTE_FLOATS, tensor);
    else
        set_input(builder, &node, 1, given_operand(builder, tensor, true));
    set_choice(builder, &node, "mode",
               dtype_is_float(builder_dtype(builder, input))
                   ? tape_below(builder->tape, RESIZE_LINEAR + 1)
                   : RESIZE_NEAREST);
    return builder_emit(builder, node);
}
