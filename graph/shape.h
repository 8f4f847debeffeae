/* Concrete shapes, broadcasting, and a walk over a shape's elements. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/status.h"
#include "base/text.h"

enum { MAX_RANK = 8 };

typedef struct Parts Parts;

typedef struct {
    int rank;
    int64_t dims[MAX_RANK];
    const Parts *parts; /* NULL for a tensor; see graph/types/sequence.h */
} Shape;

/* What a sequence, or an optional that holds nothing, has in the place of axes. */
struct Parts {
    bool is_absent;
    size_t count;
    Shape shapes[];
};

static inline bool shape_is_absent(const Shape *shape) {
    return shape->parts && shape->parts->is_absent;
}

static inline size_t parts_size(const Parts *parts) {
    return parts ? sizeof *parts + parts->count * sizeof(Shape) : 0;
}

/* Gives a shape that was copied by assignment parts of its own. */
static inline void shape_detach(Shape *shape, Arena *arena) {
    if (shape->parts)
        shape->parts = arena_copy(arena, shape->parts, parts_size(shape->parts));
}

/* Fails unless the extents are non-negative and those above zero multiply to at most 2^48. Every
 * other function assumes a shape that passed. */
bool shape_check(const Shape *shape, Status *status);

/* Whether rank, extents and parts agree. */
bool shape_equal(const Shape *left, const Shape *right);

/* The product of the extents of axes [first, end). */
int64_t shape_span(const Shape *shape, int first, int end);

/* The number of elements. */
int64_t shape_count(const Shape *shape);

/* NumPy's broadcast of two shapes. Returns false if they do not fit. */
bool shape_broadcast(const Shape *left, const Shape *right, Shape *result);

/* Whether `operand` broadcasts to `full` without enlarging it. */
bool shape_broadcasts_to(const Shape *operand, const Shape *full);

/* The shape with one axis left out. */
Shape shape_without_axis(const Shape *shape, int axis);

/* Row-major strides, in elements. */
void shape_strides(const Shape *shape, int64_t strides[MAX_RANK]);

/* The strides that read `operand` as if it had the shape `full`. */
void shape_broadcast_strides(const Shape *operand, const Shape *full, int64_t strides[MAX_RANK]);

/* Writes "[2,3]", or "{[2,3] [4]}" for a sequence. */
Phrase shape_text(const Shape *shape);

/* Writes the coordinates of a row-major element as "[1,0]". */
Phrase shape_index_text(const Shape *shape, int64_t element);

/* A shape seen as [outer,length,inner]: outer * inner lines, whose elements lie `inner` apart. */
typedef struct {
    int64_t outer;
    int64_t length;
    int64_t inner;
} Lines;

/* The lines that run along axes [first, end). */
Lines shape_lines(const Shape *shape, int first, int end);

/* The first element of a line. */
static inline int64_t lines_start(const Lines *lines, int64_t line) {
    return line / lines->inner * lines->length * lines->inner + line % lines->inner;
}

enum { WALK_OPERANDS = 3 };

/* Visits `shape` in row-major order, keeping an offset into each operand. Zero it, set the shape
 * and the strides, and call walk_next after each element. */
typedef struct {
    Shape shape;
    int64_t strides[WALK_OPERANDS][MAX_RANK];
    int64_t offset[WALK_OPERANDS];
    int64_t index[MAX_RANK];
} Walk;

/* A walk over `full` that reads two operands by broadcasting. */
Walk walk_broadcast(const Shape *full, const Shape *left, const Shape *right);

/* A walk over `shape` that reads one operand by its strides. */
Walk walk_strided(const Shape *shape, const int64_t strides[MAX_RANK]);

/* Steps to the next element; from the last, back to the first. */
static inline void walk_next(Walk *walk) {
    for (int axis = walk->shape.rank - 1; axis >= 0; axis--) {
        if (++walk->index[axis] < walk->shape.dims[axis]) {
            for (int operand = 0; operand < WALK_OPERANDS; operand++)
                walk->offset[operand] += walk->strides[operand][axis];
            return;
        }
        for (int operand = 0; operand < WALK_OPERANDS; operand++)
            walk->offset[operand] -= walk->strides[operand][axis] * (walk->index[axis] - 1);
        walk->index[axis] = 0;
    }
}
