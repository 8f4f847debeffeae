#include "fuzz/gen/steps.h"

/* The last axis holds a real number, or its two parts. */
static LaneShape draw_signal(Builder *builder, int rank) {
    LaneShape shape = {rank};
    for (int axis = 0; axis < rank - 1; axis++)
        shape.dims[axis] = draw_extent(builder, axis == 1 || rank == 2 ? 33 : 3, true);
    shape.dims[rank - 1] = extent_fixed(1 + tape_chance(builder->tape, 40));
    return shape;
}

/* Any other value becomes a real signal through one more axis. */
static ValueId signal_operand(Builder *builder, OpKind op, int least_rank, int most_rank) {
    ValueId input =
        main_operand(builder, op, (Need){least_rank, most_rank, ROLE_DATA, draw_signal});
    LaneShape shape = shape_of(builder, input);
    const Extent *parts = &shape.dims[shape.rank - 1];
    if (extent_is_fixed(builder, parts) && parts->at[0] <= 2)
        return input;
    Node unsqueeze = DRAFT(builder, OP_UNSQUEEZE, input);
    set_axes(builder, &unsqueeze, 1, DTYPE_INT64, &shape.rank, 1, shape.rank + 1);
    ValueId signal = builder_emit_helper(builder, unsqueeze);
    return builder->failed ? input : signal;
}

ValueId generate_dft(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ValueId input = signal_operand(builder, op, 2, 5);
    Node node = DRAFT(builder, op, input);
    LaneShape full = shape_of(builder, input);
    int axis = full.rank - 2 - tape_below(tape, full.rank - 1);
    bool is_inverse = draw_flag(builder, &node, "inverse", 40);
    if (full.dims[full.rank - 1].at[0] == 1 + is_inverse)
        draw_flag(builder, &node, "onesided", 40);
    if (tape_chance(tape, 40)) {
        Extent length = draw_extent(builder, full.dims[axis].at[FIRST_RUN_LANE] + 8, true);
        set_input(builder, &node, 1,
                  extent_operand(builder, draw_index_dtype(builder, op, 1), &length));
    }
    if (has_attribute(builder, &node, "axis"))
        set_axis(builder, &node, axis, full.rank, 1);
    else if (axis != full.rank - 2 || tape_chance(tape, 30))
        set_input(builder, &node, 2,
                  scalar_operand(builder, DTYPE_INT64,
                                 (double)draw_axis_spelling(builder, axis, full.rank), true));
    return builder_emit(builder, node);
}

ValueId generate_stft(Builder *builder, OpKind op) {
    Tape *tape = builder->tape;
    ValueId input = signal_operand(builder, op, 3, 3);
    LaneShape full = shape_of(builder, input);
    DType counts = draw_index_dtype(builder, op, 1);
    Node node =
        DRAFT(builder, op, input, scalar_operand(builder, counts, 1 + tape_below(tape, 5), true));
    Extent frame = draw_extent(builder, extent_least(builder, &full.dims[1]), false);
    enum { BY_LENGTH, BY_WINDOW, BY_BOTH };
    int framing = TAPE_WEIGHTED(tape, 1, 1, 1);
    if (framing != BY_LENGTH)
        draw_input(builder, &node, 2, LANE_SHAPE(frame), ROLE_UNIT);
    if (framing != BY_WINDOW)
        set_input(builder, &node, 3, extent_operand(builder, counts, &frame));
    set_int(builder, &node, "onesided", full.dims[2].at[0] == 1 && !tape_chance(tape, 40), 1);
    return builder_emit(builder, node);
}

ValueId generate_window_function(Builder *builder, OpKind op) {
    static const float coefficients[] = {0.5F, 0.54F, 0.46F, 0.25F};
    DType dtype = start_apart(builder, op);
    Extent size = extent_scaled(builder, draw_extent(builder, 100, true), 1, 1);
    Node node =
        DRAFT(builder, op, extent_operand(builder, draw_index_dtype(builder, op, 0), &size));
    set_int(builder, &node, "output_datatype", dtype, DTYPE_FLOAT32);
    set_int(builder, &node, "periodic", !tape_chance(builder->tape, 50), 1);
    DRAW_FLOAT(builder, &node, "alpha", coefficients);
    DRAW_FLOAT(builder, &node, "beta", coefficients);
    return builder_emit(builder, node);
}

ValueId generate_mel_weights(Builder *builder, OpKind op) {
    static const double rates[] = {8192, 16000, 22050, 44100};
    static const double lowest[] = {0, 20, 125, 300.5};
    static const double highest[] = {0.45, 0.25, 0.475, 0.5}; /* as shares of the rate */
    Tape *tape = builder->tape;
    Node node = {op};
    set_int(builder, &node, "output_datatype", start_apart(builder, op), DTYPE_FLOAT32);
    DType counts = draw_index_dtype(builder, op, 0);
    double rate = TAPE_PICK(tape, rates);
    set_input(builder, &node, 0, scalar_operand(builder, counts, 1 + tape_below(tape, 8), true));
    set_input(builder, &node, 1, scalar_operand(builder, counts, 16 + tape_below(tape, 49), true));
    set_input(builder, &node, 2, scalar_operand(builder, counts, rate, false));
    set_input(builder, &node, 3,
              scalar_operand(builder, DTYPE_FLOAT32, TAPE_PICK(tape, lowest), false));
    set_input(builder, &node, 4,
              scalar_operand(builder, DTYPE_FLOAT32, rate * TAPE_PICK(tape, highest), false));
    return builder_emit(builder, node);
}
