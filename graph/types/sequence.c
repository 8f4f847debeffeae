#include "graph/types/sequence.h"

#include <string.h>

Shape shape_absent(void) {
    static const Parts absent = {.is_absent = true};
    return (Shape){1, {0}, &absent};
}

bool sequence_shape(const Shape *shapes, size_t count, Arena *arena, Shape *shape, Status *status) {
    if (count > MAX_SEQUENCE_LENGTH)
        return FAIL(status, STATUS_UNSUPPORTED,
                    "a sequence of more than %d tensors is not implemented", MAX_SEQUENCE_LENGTH);
    if (!arena_admit(arena, count, sizeof(Shape), status))
        return false;
    Parts *parts = arena_zeroed(arena, sizeof(Parts) + count * sizeof(Shape));
    *shape = (Shape){1, {0}, parts};
    for (; parts->count < count; parts->count++) {
        parts->shapes[parts->count] = shapes[parts->count];
        shape->dims[0] += shape_count(&shapes[parts->count]);
        if (shape->dims[0] > (int64_t)1 << 48)
            return FAIL(status, STATUS_INVALID, "a sequence is past the limit of 2^48 elements");
    }
    return true;
}

bool sequence_join(DType dtype, const TensorList *parts, Arena *arena, Tensor *sequence,
                   Status *status) {
    Shape *shapes = ARENA_NEW(arena, Shape, parts->count);
    for (size_t i = 0; i < parts->count; i++) {
        if (parts->items[i].dtype != dtype)
            return FAIL(status, STATUS_INVALID, "a sequence holds both %s and %s",
                        dtype_name(dtype), dtype_name(parts->items[i].dtype));
        shapes[i] = parts->items[i].shape;
    }
    *sequence = (Tensor){dtype};
    if (!sequence_shape(shapes, parts->count, arena, &sequence->shape, status))
        return false;
    char *end = sequence->data = arena_take(arena, tensor_bytes(sequence));
    LIST_EACH (part, *parts)
        if (tensor_bytes(part) > 0)
            end = mempcpy(end, part->data, tensor_bytes(part));
    return true;
}

TensorList sequence_parts(const Tensor *sequence, Arena *arena) {
    TensorList parts = {0};
    char *next = sequence->data;
    for (size_t i = 0; i < sequence->shape.parts->count; i++) {
        Tensor part = {sequence->dtype, sequence->shape.parts->shapes[i], next};
        LIST_PUSH(arena, parts, part);
        next = next ? next + tensor_bytes(&part) : NULL;
    }
    return parts;
}

int64_t sequence_offset(const Shape *shape, size_t part) {
    int64_t offset = 0;
    for (size_t i = 0; i < part; i++)
        offset += shape_count(&shape->parts->shapes[i]);
    return offset;
}
