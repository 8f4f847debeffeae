/* Extents and shapes that have a size in each lane. */
#pragma once

#include "fuzz/gen/builder.h"

/* Lanes past the builder's last are ignored. */
typedef struct {
    int64_t at[MAX_LANES];
} Extent;

typedef struct {
    int rank;
    Extent dims[MAX_RANK];
} LaneShape;

/* The address of a shape of the extents given. */
#define LANE_SHAPE(...)                                                                            \
    (&(LaneShape){sizeof((Extent[]){__VA_ARGS__}) / sizeof(Extent), {__VA_ARGS__}})

/* The same size in every lane. */
Extent extent_fixed(int64_t size);

bool extent_equal(const Builder *builder, const Extent *left, const Extent *right);

bool extent_is_fixed(const Builder *builder, const Extent *extent);

/* Draws an extent of at most `room` in the runs. It may vary only if the case is dynamic. */
Extent draw_extent(Builder *builder, int64_t room, bool may_vary);

/* Draws the shape of a new input. */
LaneShape draw_shape(Builder *builder, int rank);

/* Draws a shape that broadcasts to `full` without enlarging it. */
LaneShape draw_broadcast_shape(Builder *builder, const LaneShape *full);

/* How many times larger a tensor of this shape may get within the case's limit. */
int64_t shape_room(const Builder *builder, const LaneShape *shape);

/* The shape of a value that is known in every lane. */
LaneShape shape_of(const Builder *builder, ValueId id);

/* Axes [first, end) of a shape. */
LaneShape shape_part(const LaneShape *shape, int first, int end);

Shape shape_in_lane(const LaneShape *shape, int lane);

bool lane_shape_equal(const Builder *builder, const LaneShape *left, const LaneShape *right);

bool lane_shape_is_fixed(const Builder *builder, const LaneShape *shape);

/* The least size in any lane. */
int64_t extent_least(const Builder *builder, const Extent *extent);

/* The extent that is `factor` times this one and then `offset` more, in each lane. */
Extent extent_scaled(const Builder *builder, Extent extent, int64_t factor, int64_t offset);

/* Lane by lane. */
Extent extent_sum(const Builder *builder, Extent left, Extent right);
Extent extent_product(const Builder *builder, Extent left, Extent right);

/* How many blocks of a size cover the extent. */
Extent extent_in_blocks(const Builder *builder, Extent extent, int64_t block);

/* The number of elements of a shape. */
Extent extent_of_all(const Builder *builder, const LaneShape *shape);

/* The size of an extent that must not vary. Fails the step, and gives 1, if it does or is 0. */
int64_t extent_required(Builder *builder, const Extent *extent);

/* A number from 1 to `most` that divides the extent in every lane. */
int64_t draw_divisor(Builder *builder, const Extent *extent, int most);

/* Draws some of `rank` axes, at least `least`, in no fixed order. Returns how many. */
int draw_some_axes(Builder *builder, int rank, int least, int axes[MAX_RANK]);

/* Writes an axis as itself or, at times from opset 11, as counted from the end. */
int64_t draw_axis_spelling(Builder *builder, int axis, int rank);
