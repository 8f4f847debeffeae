#include "fuzz/gen/operands.h"

#include "fuzz/gen/steps.h"
#include "graph/ops.h"

DType draw_weighted_dtype(Tape *tape, DTypeSet dtypes) {
    enum { FOR_ONE_SMALL = 3 };
    int weights[DTYPE_LIMIT] = {
        [DTYPE_FLOAT32] = 112, [DTYPE_FLOAT16] = 28, [DTYPE_FLOAT64] = 12, [DTYPE_BFLOAT16] = 5,
        [DTYPE_INT32] = 10,    [DTYPE_INT64] = 13,   [DTYPE_INT8] = 4,     [DTYPE_UINT8] = 4,
        [DTYPE_INT16] = 2,     [DTYPE_UINT16] = 2,   [DTYPE_UINT32] = 2,   [DTYPE_UINT64] = 2,
        [DTYPE_BOOL] = 4};
    for (DType dtype = 0; dtype < DTYPE_LIMIT; dtype++)
        weights[dtype] = !dtype_in(dtype, dtypes)        ? 0
                         : dtype_in(dtype, DTYPES_SMALL) ? 1
                                                         : FOR_ONE_SMALL * weights[dtype];
    return dtypes ? (DType)tape_weighted(tape, weights, DTYPE_LIMIT) : DTYPE_FLOAT32;
}

DType draw_dtype(Builder *builder, DTypeSet dtypes) {
    dtypes &= builder->options->dtypes;
    builder->failed |= dtypes == 0;
    return dtype_in(builder->features.dtype, dtypes) ? builder->features.dtype
                                                     : draw_weighted_dtype(builder->tape, dtypes);
}

static int other_dtype_weight(DType dtype) {
    if (dtype_in(dtype, DTYPES_INDEX | DTYPE_BIT(DTYPE_FLOAT16) | DTYPE_BIT(DTYPE_BOOL)))
        return 9;
    return dtype == DTYPE_FLOAT32 ? 18 : dtype_in(dtype, DTYPES_SMALL) ? 1 : 3;
}

DType draw_other_dtype(Builder *builder, OpKind op, DTypeSet dtypes) {
    dtypes &= ~builder->options->unsupported[op];
    DTypeSet wanted =
        dtypes & builder->options->dtypes ? dtypes & builder->options->dtypes : dtypes;
    int weights[DTYPE_LIMIT];
    for (DType dtype = 0; dtype < DTYPE_LIMIT; dtype++)
        weights[dtype] = dtype_in(dtype, wanted) ? other_dtype_weight(dtype) : 0;
    builder->failed |= wanted == 0;
    return wanted ? (DType)tape_weighted(builder->tape, weights, DTYPE_LIMIT) : DTYPE_FLOAT32;
}

static Tensor filled_tensor(Builder *builder, DType dtype, const LaneShape *shape, const Fill *fill,
                            int lane) {
    Tensor tensor = {dtype, shape_in_lane(shape, lane)};
    if (!builder->failed && lane >= FIRST_RUN_LANE) {
        tensor.data = arena_take(builder->arena, tensor_bytes(&tensor));
        fill_tensor(fill, builder_lane_source(builder, lane), &tensor);
    }
    return tensor;
}

void draw_lanes(Builder *builder, DType dtype, const LaneShape *shape, Role role,
                Tensor lanes[MAX_LANES]) {
    builder->failed |= shape_room(builder, shape) == 0;
    Fill fill = draw_fill(builder, dtype, role);
    for (int lane = 0; lane < builder->lanes; lane++)
        lanes[lane] = filled_tensor(builder, dtype, shape, &fill, lane);
}

ValueId new_input(Builder *builder, DType dtype, const LaneShape *shape, Role role) {
    Tensor lanes[MAX_LANES] = {0};
    draw_lanes(builder, dtype, shape, role, lanes);
    return builder_input(builder, lanes);
}

ValueId new_operand(Builder *builder, DType dtype, const LaneShape *shape, Role role) {
    if (!lane_shape_is_fixed(builder, shape) ||
        tape_chance(builder->tape, builder->typical ? 0 : 30))
        return new_input(builder, dtype, shape, role);
    builder->failed |= shape_room(builder, shape) == 0;
    Fill fill = draw_fill(builder, dtype, role);
    return constant_operand(builder, filled_tensor(builder, dtype, shape, &fill, FIRST_RUN_LANE));
}

ValueId fixed_input(Builder *builder, Tensor tensor, bool steers_shape) {
    Tensor lanes[MAX_LANES];
    for (int lane = 0; lane < MAX_LANES; lane++) {
        lanes[lane] = tensor;
        if (lane < FIRST_RUN_LANE && !steers_shape)
            lanes[lane].data = NULL;
    }
    return builder_input(builder, lanes);
}

ValueId given_operand(Builder *builder, Tensor tensor, bool steers_shape) {
    if (builder->typical || !tape_chance(builder->tape, 12) || tensor_count(&tensor) == 0)
        return constant_operand(builder, tensor);
    return fixed_input(builder, tensor, steers_shape);
}

static bool lies_in_range(const Builder *builder, ValueId id, Role role) {
    if ((role != ROLE_POSITIVE && role != ROLE_UNIT && role != ROLE_ABOVE_ONE &&
         role != ROLE_CHANCE) ||
        builder->features.special_values)
        return true;
    BallCensus range = builder_range(builder, id);
    return range.least >= (role == ROLE_UNIT ? -1 : role == ROLE_ABOVE_ONE) &&
           (range.greatest <= 1 || role == ROLE_POSITIVE || role == ROLE_ABOVE_ONE);
}

static bool suits(const Builder *builder, ValueId id, DTypeSet dtypes, Need need) {
    int rank = rank_of(builder, id);
    return dtype_in(builder_dtype(builder, id), dtypes) && rank >= need.least_rank &&
           rank <= need.most_rank && lies_in_range(builder, id, need.role);
}

/* In the place of a value that does not suit: a Cast of it, or an older one, or NO_VALUE. */
static ValueId substitute(Builder *builder, ValueId unsuited, DTypeSet dtypes, Need need) {
    if (may_cast(builder) && suits(builder, unsuited, ~dtypes, need) &&
        tape_chance(builder->tape, 50)) {
        ValueId id = cast_operand(builder, unsuited, draw_dtype(builder, dtypes));
        /* A Cast that was refused has no shape, and the step goes on to its end all the same. */
        if (builder->failed)
            return NO_VALUE;
        LIST_PUSH(builder->arena, builder->visible, id);
        return id;
    }
    for (size_t i = builder->visible.count; i-- > 0;)
        if (suits(builder, builder->visible.items[i], dtypes, need))
            return builder->visible.items[i];
    return NO_VALUE;
}

static int draw_rank(Builder *builder, Need need) {
    int weights[USUAL_MOST_RANK + 1] = {2, 8, 26, 28, 30, 5, 1};
    for (int rank = 0; rank <= USUAL_MOST_RANK; rank++)
        if (rank < need.least_rank || rank > need.most_rank)
            weights[rank] = 0;
    return tape_weighted(builder->tape, weights, COUNT_OF(weights));
}

ValueId main_operand(Builder *builder, OpKind op, Need need) {
    DTypeSet dtypes = op_generated_dtypes(builder->options, op, builder->model->opset);
    ValueId chosen = builder->focus;
    builder->focus = NO_VALUE;
    int visible = (int)builder->visible.count;
    int source = TAPE_WEIGHTED(builder->tape, 78, 16, 6);
    bool is_focus = chosen != NO_VALUE;
    if (!is_focus && visible > 0 && source < 2)
        chosen = builder->visible
                     .items[visible - 1 - (source == 0 ? 0 : tape_below(builder->tape, visible))];
    if (chosen != NO_VALUE && suits(builder, chosen, dtypes, need))
        return chosen;
    ValueId other =
        chosen != NO_VALUE && !is_focus ? substitute(builder, chosen, dtypes, need) : NO_VALUE;
    if (other != NO_VALUE)
        return other;
    /* Another operator is better than a graph in pieces. */
    builder->failed |= is_focus || (chosen != NO_VALUE && tape_chance(builder->tape, 75));
    DType dtype = draw_dtype(builder, dtypes);
    LaneShape shape =
        (need.draw_shape ? need.draw_shape : draw_shape)(builder, draw_rank(builder, need));
    ValueId id = new_input(builder, dtype, &shape, need.role);
    LIST_PUSH(builder->arena, builder->visible, id);
    return id;
}

ValueId find_operand(Builder *builder, DType dtype, const LaneShape *shape) {
    size_t count = builder->visible.count;
    size_t start = count > 0 ? (size_t)tape_below(builder->tape, (int)count) : 0;
    for (size_t step = 0; step < count; step++) {
        ValueId id = builder->visible.items[(start + step) % count];
        LaneShape own = shape_of(builder, id);
        if (builder_dtype(builder, id) == dtype && lane_shape_equal(builder, &own, shape))
            return id;
    }
    return NO_VALUE;
}

DType start_apart(Builder *builder, OpKind op) {
    builder->failed |= builder->focus != NO_VALUE ||
                       (builder->visible.count > 0 && tape_chance(builder->tape, 60));
    return draw_dtype(builder, op_generated_dtypes(builder->options, op, builder->model->opset));
}

ValueId shaped_operand(Builder *builder, OpKind op, const LaneShape *shape, Role role) {
    DType dtype = builder->features.dtype;
    ValueId found =
        builder->focus == NO_VALUE &&
                dtype_in(dtype, op_generated_dtypes(builder->options, op, builder->model->opset))
            ? find_operand(builder, dtype, shape)
            : NO_VALUE;
    return found != NO_VALUE ? found : new_input(builder, start_apart(builder, op), shape, role);
}

ValueId extent_operand(Builder *builder, DType dtype, const Extent *extent) {
    if (extent_is_fixed(builder, extent))
        return scalar_operand(builder, dtype, (double)extent->at[0], true);
    Tensor lanes[MAX_LANES] = {0};
    for (int lane = 0; lane < builder->lanes; lane++) {
        lanes[lane] = tensor_new(builder->arena, dtype, &(Shape){0});
        tensor_set_integer(&lanes[lane], 0, extent->at[lane]);
    }
    return builder_input(builder, lanes);
}

ValueId any_operand(Builder *builder, DType dtype, const LaneShape *shape, Role role) {
    ValueId found = !builder->typical && tape_chance(builder->tape, 45)
                        ? find_operand(builder, dtype, shape)
                        : NO_VALUE;
    return found != NO_VALUE ? found : new_operand(builder, dtype, shape, role);
}

ValueId scalar_operand(Builder *builder, DType dtype, double value, bool steers_shape) {
    const DTypeInfo *info = dtype_info(dtype);
    Tensor scalar = tensor_new(builder->arena, dtype, &(Shape){0});
    bool fits = dtype_is_float(dtype) ||
                (value >= (double)info->lowest && value < (double)info->highest + 1);
    tensor_set_real(&scalar, 0, fits ? value : 0);
    return given_operand(builder, scalar, steers_shape);
}

DType draw_index_dtype(Builder *builder, OpKind op, size_t position) {
    return tape_chance(builder->tape, 25) &&
                   dtype_in(DTYPE_INT32, op_operand_dtypes(op, position, builder->model->opset))
               ? DTYPE_INT32
               : DTYPE_INT64;
}
