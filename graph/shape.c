#include "graph/shape.h"

bool shape_check(const Shape *shape, Status *status) {
    double product = 1;
    for (int axis = 0; axis < shape->rank; axis++) {
        if (shape->dims[axis] < 0)
            return FAIL(status, STATUS_INVALID, "the shape %s has a negative extent",
                        shape_text(shape).text);
        if (shape->dims[axis] > 0)
            product *= (double)shape->dims[axis];
    }
    if (product > 0x1p48)
        return FAIL(status, STATUS_INVALID, "the shape %s is past the limit of 2^48 elements",
                    shape_text(shape).text);
    return true;
}

static bool parts_equal(const Parts *left, const Parts *right) {
    bool equal =
        left && right && left->is_absent == right->is_absent && left->count == right->count;
    for (size_t i = 0; equal && i < left->count; i++)
        equal = shape_equal(&left->shapes[i], &right->shapes[i]);
    return equal;
}

bool shape_equal(const Shape *left, const Shape *right) {
    if (left->rank != right->rank ||
        (left->parts != right->parts && !parts_equal(left->parts, right->parts)))
        return false;
    for (int axis = 0; axis < left->rank; axis++)
        if (left->dims[axis] != right->dims[axis])
            return false;
    return true;
}

int64_t shape_span(const Shape *shape, int first, int end) {
    int64_t product = 1;
    for (int axis = first; axis < end; axis++)
        product *= shape->dims[axis];
    return product;
}

int64_t shape_count(const Shape *shape) {
    return shape_span(shape, 0, shape->rank);
}

static int64_t extent_from_end(const Shape *shape, int distance) {
    return distance <= shape->rank ? shape->dims[shape->rank - distance] : 1;
}

bool shape_broadcast(const Shape *left, const Shape *right, Shape *result) {
    Shape joined = {.rank = left->rank > right->rank ? left->rank : right->rank};
    for (int distance = 1; distance <= joined.rank; distance++) {
        int64_t first = extent_from_end(left, distance);
        int64_t second = extent_from_end(right, distance);
        if (first != second && first != 1 && second != 1)
            return false;
        joined.dims[joined.rank - distance] = first == 1 ? second : first;
    }
    *result = joined;
    return true;
}

bool shape_broadcasts_to(const Shape *operand, const Shape *full) {
    Shape joined;
    return shape_broadcast(operand, full, &joined) && shape_equal(&joined, full);
}

void shape_strides(const Shape *shape, int64_t strides[MAX_RANK]) {
    int64_t stride = 1;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        strides[axis] = stride;
        stride *= shape->dims[axis];
    }
}

void shape_broadcast_strides(const Shape *operand, const Shape *full, int64_t strides[MAX_RANK]) {
    int64_t stride = 1;
    for (int distance = 1; distance <= full->rank; distance++) {
        int64_t extent = extent_from_end(operand, distance);
        strides[full->rank - distance] = extent == 1 ? 0 : stride;
        stride *= extent;
    }
}

Phrase shape_text(const Shape *shape) {
    const size_t most_shown = 6;
    const Parts *parts = shape->parts;
    if (!parts)
        return integers_text(shape->dims, (size_t)shape->rank);
    Phrase list = phrase("%s", parts->is_absent ? "absent" : "");
    for (size_t i = 0; i < parts->count && i < most_shown; i++)
        list = phrase("%s%s%s", list.text, i > 0 ? " " : "", shape_text(&parts->shapes[i]).text);
    return parts->count > most_shown
               ? phrase("{%.160s and %zu more}", list.text, parts->count - most_shown)
               : phrase("{%s}", list.text);
}

Phrase shape_index_text(const Shape *shape, int64_t element) {
    for (size_t i = 0; shape->parts && i < shape->parts->count; i++) {
        const Shape *part = &shape->parts->shapes[i];
        if (element < shape_count(part))
            return phrase("{%zu}%s", i, shape_index_text(part, element).text);
        element -= shape_count(part);
    }
    int64_t index[MAX_RANK];
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        index[axis] = element % shape->dims[axis];
        element /= shape->dims[axis];
    }
    return integers_text(index, (size_t)shape->rank);
}

Walk walk_broadcast(const Shape *full, const Shape *left, const Shape *right) {
    Walk walk = {.shape = *full};
    shape_broadcast_strides(left, full, walk.strides[0]);
    shape_broadcast_strides(right, full, walk.strides[1]);
    return walk;
}

Lines shape_lines(const Shape *shape, int first, int end) {
    return (Lines){shape_span(shape, 0, first), shape_span(shape, first, end),
                   shape_span(shape, end, shape->rank)};
}

Walk walk_strided(const Shape *shape, const int64_t strides[MAX_RANK]) {
    Walk walk = {.shape = *shape};
    for (int axis = 0; axis < shape->rank; axis++)
        walk.strides[0][axis] = strides[axis];
    return walk;
}

Shape shape_without_axis(const Shape *shape, int axis) {
    Shape rest = {shape->rank - 1};
    for (int kept = 0; kept < rest.rank; kept++)
        rest.dims[kept] = shape->dims[kept + (kept >= axis)];
    return rest;
}
