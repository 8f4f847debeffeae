#include "fuzz/gen/indices.h"

/* Counts on from a random start, so that no number comes twice until all have. */
static void fill_indices(const IndexPlan *plan, const Shape *bounds, uint64_t seed,
                         Tensor *tensor) {
    Lines lines =
        shape_lines(&tensor->shape, plan->axis,
                    plan->repeats == INDICES_DIFFER_ALONG_AXIS ? plan->axis + 1 : plan->axis);
    uint64_t state = seed;
    for (int64_t i = 0, count = tensor_count(tensor); i < count; i++) {
        int place = (int)(i % bounds->rank);
        uint64_t bits = random_next(&state);
        uint64_t number = bits >> 1;
        uint64_t start = seed;
        if (plan->repeats == INDICES_DIFFER_ALONG_AXIS) {
            start -= (uint64_t)(i / lines.inner / lines.length * lines.inner + i % lines.inner);
            number = (random_next(&start) >> 1) - (uint64_t)(i / lines.inner % lines.length);
        } else if (plan->repeats == TUPLES_DIFFER) {
            number = ((random_next(&start) >> 1) - (uint64_t)(i / bounds->rank)) /
                     (uint64_t)shape_span(bounds, place + 1, bounds->rank);
        }
        int64_t index = (int64_t)(number % (uint64_t)bounds->dims[place]);
        tensor_set_integer(tensor, i,
                           plan->from_end && bits & 1 ? index - bounds->dims[place] : index);
    }
}

ValueId index_operand(Builder *builder, DType dtype, const LaneShape *shape,
                      const IndexPlan *plan) {
    Shape least = {plan->bounds.rank};
    for (int i = 0; i < least.rank; i++)
        least.dims[i] = extent_least(builder, &plan->bounds.dims[i]);
    builder->failed |= shape_count(&least) == 0 || shape_room(builder, shape) == 0;
    uint64_t seed = (uint64_t)tape_below(builder->tape, 65536) << 32;
    bool is_constant = lane_shape_is_fixed(builder, shape) &&
                       !tape_chance(builder->tape, builder->typical ? 0 : 35);
    Tensor lanes[MAX_LANES] = {0};
    for (int lane = 0; lane < builder->lanes; lane++) {
        lanes[lane] = (Tensor){dtype, shape_in_lane(shape, lane)};
        if (builder->failed || lane < FIRST_RUN_LANE)
            continue;
        Shape bounds = is_constant ? least : shape_in_lane(&plan->bounds, lane);
        lanes[lane] = tensor_new(builder->arena, dtype, &lanes[lane].shape);
        fill_indices(plan, &bounds, seed + ((uint64_t)builder_lane_source(builder, lane) << 24),
                     &lanes[lane]);
    }
    return is_constant ? constant_operand(builder, lanes[FIRST_RUN_LANE])
                       : builder_input(builder, lanes);
}

ValueId numbers_below(Builder *builder, DType dtype, const LaneShape *shape, Extent bound) {
    return index_operand(builder, dtype, shape, &(IndexPlan){{1, {bound}}});
}

ValueId padding_flags(Builder *builder, Extent batch, Extent length) {
    Tensor lanes[MAX_LANES] = {0};
    draw_lanes(builder, DTYPE_INT32, LANE_SHAPE(batch, length), ROLE_SMALL, lanes);
    RUNS_EACH(lane, builder) {
        int64_t row = length.at[lane];
        for (int64_t start = 0; start < tensor_count(&lanes[lane]); start += row) {
            int64_t kept = row - tensor_integer(&lanes[lane], start) % row;
            for (int64_t k = 0; k < row; k++)
                tensor_set_integer(&lanes[lane], start + k, k < kept);
        }
    }
    return builder_input(builder, lanes);
}
