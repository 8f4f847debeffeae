#include "fuzz/gen/extents.h"

/* Vector widths, warps, tiles, blocks and grid limits. */
static const int64_t edges[] = {4, 16, 32, 64, 256, 1024, 65536};

static int64_t smaller(int64_t left, int64_t right) {
    return left < right ? left : right;
}

static int64_t larger(int64_t left, int64_t right) {
    return left > right ? left : right;
}

Extent extent_fixed(int64_t size) {
    Extent extent;
    for (int lane = 0; lane < MAX_LANES; lane++)
        extent.at[lane] = size;
    return extent;
}

bool extent_equal(const Builder *builder, const Extent *left, const Extent *right) {
    for (int lane = 0; lane < builder->lanes; lane++)
        if (left->at[lane] != right->at[lane])
            return false;
    return true;
}

bool extent_is_fixed(const Builder *builder, const Extent *extent) {
    Extent fixed = extent_fixed(extent->at[0]);
    return extent_equal(builder, extent, &fixed);
}

static int64_t largest_in_runs(const Builder *builder, const Extent *extent) {
    int64_t largest = 1;
    for (int lane = FIRST_RUN_LANE; lane < builder->lanes; lane++)
        largest = larger(largest, extent->at[lane]);
    return largest;
}

/* One below, at or one above an edge that fits. A large case goes for the largest. */
static int64_t draw_edge(Builder *builder, int64_t room) {
    int fitting = 1;
    while (fitting < (int)COUNT_OF(edges) && edges[fitting] < room)
        fitting++;
    int index = fitting == COUNT_OF(edges) ? fitting - 1 : tape_below(builder->tape, fitting);
    return edges[index] - 1 + tape_below(builder->tape, 3);
}

static int64_t draw_size(Builder *builder, int64_t room) {
    Tape *tape = builder->tape;
    int64_t size = 0;
    switch (TAPE_WEIGHTED(tape, 72, 16, 6, builder->features.empty_tensors ? 25 : 0)) {
    case 0:
        size = 1 + tape_below(tape, 6);
        break;
    case 1:
        size = 6 + tape_below(tape, 19);
        break;
    case 2:
        size = draw_edge(builder, room);
        break;
    default:
        break;
    }
    return size <= room ? size : 1 + size % larger(room, 1);
}

/* Gives one run the size `base`, the others sizes of their own, and the profile room for all. */
static Extent vary(Builder *builder, int64_t base, int64_t room) {
    Tape *tape = builder->tape;
    Extent extent = extent_fixed(base);
    int base_lane = builder_lane_source(
        builder, FIRST_RUN_LANE + tape_below(tape, builder->lanes - FIRST_RUN_LANE));
    int64_t *least = &extent.at[LANE_MIN];
    int64_t *most = &extent.at[LANE_MAX];
    for (int lane = FIRST_RUN_LANE; lane < builder->lanes; lane++) {
        if (builder_lane_source(builder, lane) != lane)
            extent.at[lane] = extent.at[FIRST_RUN_LANE];
        else if (lane != base_lane && !tape_chance(tape, 20))
            extent.at[lane] = draw_size(builder, smaller(room, base + 6));
        *least = smaller(*least, extent.at[lane]);
        *most = larger(*most, extent.at[lane]);
    }
    if (tape_chance(tape, 50))
        *least = smaller(*least, 1);
    const int64_t ceilings[] = {*most,     *most,         *most + 1,
                                2 * *most, 4 * *most + 3, larger(*most, 256)};
    *most = TAPE_PICK(tape, ceilings);
    const int64_t tunings[] = {extent.at[FIRST_RUN_LANE], *most, *least, (*least + *most) / 2};
    extent.at[LANE_OPT] = TAPE_PICK(tape, tunings);
    return extent;
}

static Extent settle_size(Builder *builder, int64_t size, int64_t room, bool may_vary) {
    return may_vary && builder->features.dynamic && tape_chance(builder->tape, 45)
               ? vary(builder, size, room)
               : extent_fixed(size);
}

Extent draw_extent(Builder *builder, int64_t room, bool may_vary) {
    /* Equal extents hide a transposition from the shape check. */
    if (builder->visible.count > 0 && tape_chance(builder->tape, 20)) {
        LaneShape known = shape_of(builder, builder->visible.items[builder->visible.count - 1]);
        const Extent *again =
            &known.dims[tape_below(builder->tape, known.rank > 0 ? known.rank : 1)];
        if (known.rank > 0 && largest_in_runs(builder, again) <= room &&
            (may_vary || extent_is_fixed(builder, again)))
            return *again;
    }
    return settle_size(builder, draw_size(builder, room), room, may_vary);
}

LaneShape draw_shape(Builder *builder, int rank) {
    Tape *tape = builder->tape;
    LaneShape shape = {rank};
    /* Later operators enlarge it. */
    int64_t room = builder->features.element_limit / 2;
    int first = rank > 0 ? tape_below(tape, rank) : 0;
    for (int step = 0; step < rank; step++) {
        Extent *extent = &shape.dims[(first + step) % rank];
        const Extent *before = &shape.dims[(first + step + rank - 1) % rank];
        if (step == 0 && (room > edges[COUNT_OF(edges) - 1] || tape_chance(tape, 22)))
            *extent = settle_size(builder, draw_edge(builder, room), room, true);
        else if (step > 0 && tape_chance(tape, 15) && largest_in_runs(builder, before) <= room)
            *extent = *before;
        else
            *extent = draw_extent(builder, room, true);
        room /= largest_in_runs(builder, extent);
    }
    return shape;
}

LaneShape draw_broadcast_shape(Builder *builder, const LaneShape *full) {
    int rank =
        tape_chance(builder->tape, 50) ? tape_below(builder->tape, full->rank + 1) : full->rank;
    LaneShape shape = shape_part(full, full->rank - rank, full->rank);
    bool has_ones = tape_chance(builder->tape, 45);
    for (int axis = 0; has_ones && axis < rank; axis++)
        if (tape_chance(builder->tape, 55))
            shape.dims[axis] = extent_fixed(1);
    return shape;
}

int64_t shape_room(const Builder *builder, const LaneShape *shape) {
    int64_t room = builder->features.element_limit;
    for (int axis = 0; axis < shape->rank; axis++)
        room /= largest_in_runs(builder, &shape->dims[axis]);
    return room;
}

LaneShape shape_of(const Builder *builder, ValueId id) {
    LaneShape shape = {builder->lane[0].inference.facts[id].tensor.shape.rank};
    for (int lane = 0; lane < builder->lanes; lane++)
        for (int axis = 0; axis < shape.rank; axis++)
            shape.dims[axis].at[lane] =
                builder->lane[lane].inference.facts[id].tensor.shape.dims[axis];
    return shape;
}

LaneShape shape_part(const LaneShape *shape, int first, int end) {
    LaneShape part = {0};
    for (int axis = first; axis < end; axis++)
        part.dims[part.rank++] = shape->dims[axis];
    return part;
}

Shape shape_in_lane(const LaneShape *shape, int lane) {
    Shape result = {shape->rank};
    for (int axis = 0; axis < shape->rank; axis++)
        result.dims[axis] = shape->dims[axis].at[lane];
    return result;
}

bool lane_shape_equal(const Builder *builder, const LaneShape *left, const LaneShape *right) {
    for (int axis = 0; left->rank == right->rank && axis < left->rank; axis++)
        if (!extent_equal(builder, &left->dims[axis], &right->dims[axis]))
            return false;
    return left->rank == right->rank;
}

bool lane_shape_is_fixed(const Builder *builder, const LaneShape *shape) {
    for (int axis = 0; axis < shape->rank; axis++)
        if (!extent_is_fixed(builder, &shape->dims[axis]))
            return false;
    return true;
}

int64_t draw_axis_spelling(Builder *builder, int axis, int rank) {
    return tape_chance(builder->tape, 35) && builder->model->opset >= 11 ? axis - rank : axis;
}

int64_t extent_least(const Builder *builder, const Extent *extent) {
    int64_t least = extent->at[0];
    for (int lane = 1; lane < builder->lanes; lane++)
        least = smaller(least, extent->at[lane]);
    return least;
}

Extent extent_scaled(const Builder *builder, Extent extent, int64_t factor, int64_t offset) {
    for (int lane = 0; lane < builder->lanes; lane++)
        extent.at[lane] = extent.at[lane] * factor + offset;
    return extent;
}

Extent extent_sum(const Builder *builder, Extent left, Extent right) {
    for (int lane = 0; lane < builder->lanes; lane++)
        left.at[lane] += right.at[lane];
    return left;
}

Extent extent_product(const Builder *builder, Extent left, Extent right) {
    for (int lane = 0; lane < builder->lanes; lane++)
        left.at[lane] *= right.at[lane];
    return left;
}

Extent extent_in_blocks(const Builder *builder, Extent extent, int64_t block) {
    for (int lane = 0; lane < builder->lanes; lane++)
        extent.at[lane] = (extent.at[lane] + block - 1) / block;
    return extent;
}

Extent extent_of_all(const Builder *builder, const LaneShape *shape) {
    Extent all = extent_fixed(1);
    for (int axis = 0; axis < shape->rank; axis++)
        all = extent_product(builder, all, shape->dims[axis]);
    return all;
}

int64_t extent_required(Builder *builder, const Extent *extent) {
    builder->failed |= !extent_is_fixed(builder, extent) || extent->at[0] <= 0;
    return builder->failed ? 1 : extent->at[0];
}

int64_t draw_divisor(Builder *builder, const Extent *extent, int most) {
    enum { MOST_DIVISORS = 32 };
    int64_t divisors[MOST_DIVISORS] = {1};
    int count = 1;
    for (int64_t divisor = 2;
         divisor <= smaller(extent->at[LANE_MAX], most) && count < MOST_DIVISORS; divisor++) {
        bool divides = true;
        for (int lane = 0; divides && lane < builder->lanes; lane++)
            divides = extent->at[lane] % divisor == 0;
        if (divides)
            divisors[count++] = divisor;
    }
    return divisors[tape_below(builder->tape, count)];
}

int draw_some_axes(Builder *builder, int rank, int least, int axes[MAX_RANK]) {
    int count = 0;
    int first = rank > 0 ? rank - 1 - tape_below(builder->tape, rank) : 0;
    for (int step = 0; step < rank; step++)
        if (step < least || tape_chance(builder->tape, 40))
            axes[count++] = (first + step) % rank;
    return count;
}
