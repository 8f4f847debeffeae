#include "graph/tensor.h"
#include "graph/types/small_float.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef union {
    float value;
    uint32_t bits;
} FloatBits;

/* Weights are read where they lie in a model's file, at any address. */
#define ELEMENT(Type, tensor, element)                                                             \
    (((const struct __attribute__((packed, may_alias)) { Type value; } *)(tensor)->data)[element]  \
         .value)

Tensor tensor_new(Arena *arena, DType dtype, const Shape *shape) {
    Tensor tensor = {dtype, *shape, NULL};
    tensor.data = arena_zeroed(arena, tensor_bytes(&tensor));
    return tensor;
}

Tensor tensor_of_integers(Arena *arena, const int64_t *integers, int64_t count) {
    return (Tensor){
        DTYPE_INT64, {1, {count}}, arena_copy(arena, integers, (size_t)count * sizeof *integers)};
}

Tensor tensor_copy(Arena *arena, const Tensor *source) {
    Tensor copy = *source;
    shape_detach(&copy.shape, arena);
    if (source->data)
        copy.data = arena_copy(arena, source->data, tensor_bytes(source));
    return copy;
}

Tensor tensor_slice(Arena *arena, const Tensor *source, int axis, int64_t first, int64_t length) {
    Tensor slice = *source;
    slice.shape.dims[axis] = length;
    if (!source->data)
        return slice;
    slice.data = arena_take(arena, tensor_bytes(&slice));
    size_t unit = (size_t)shape_span(&source->shape, axis + 1, source->shape.rank) *
                  dtype_info(source->dtype)->size;
    int64_t rows = tensor_count(&slice) > 0 ? shape_span(&source->shape, 0, axis) : 0;
    for (int64_t row = 0; row < rows; row++)
        memcpy((char *)slice.data + (size_t)(row * length) * unit,
               (const char *)source->data + (size_t)(row * source->shape.dims[axis] + first) * unit,
               (size_t)length * unit);
    return slice;
}

int64_t tensor_count(const Tensor *tensor) {
    return shape_count(&tensor->shape);
}

size_t tensor_bytes(const Tensor *tensor) {
    return (size_t)tensor_count(tensor) * dtype_info(tensor->dtype)->size;
}

bool tensor_identical(const Tensor *left, const Tensor *right) {
    if (!tensor_matches(left, right))
        return false;
    if (!left->data || !right->data)
        return left->data == right->data;
    return memcmp(left->data, right->data, tensor_bytes(left)) == 0;
}

bool tensor_holds_beyond(const Tensor *tensor, double limit) {
    int64_t count = dtype_is_float(tensor->dtype) ? tensor_count(tensor) : 0;
    for (int64_t i = 0; i < count; i++)
        if (!(fabs(tensor_real(tensor, i)) <= limit))
            return true;
    return false;
}

double tensor_real(const Tensor *tensor, int64_t element) {
    switch (tensor->dtype) {
    case DTYPE_FLOAT32:
        return ELEMENT(float, tensor, element);
    case DTYPE_FLOAT64:
        return ELEMENT(double, tensor, element);
    case DTYPE_FLOAT16:
        return half_to_double(ELEMENT(uint16_t, tensor, element));
    case DTYPE_BFLOAT16:
        return (FloatBits){.bits = (uint32_t)ELEMENT(uint16_t, tensor, element) << 16}.value;
    case DTYPE_UINT64:
        return (double)ELEMENT(uint64_t, tensor, element);
    default:
        return dtype_in(tensor->dtype, DTYPES_SMALL_FLOAT)
                   ? small_float_value(tensor->dtype, ELEMENT(uint8_t, tensor, element))
                   : (double)tensor_integer(tensor, element);
    }
}

int64_t tensor_integer(const Tensor *tensor, int64_t element) {
    switch (tensor->dtype) {
    case DTYPE_INT64:
    case DTYPE_UINT64:
        return ELEMENT(int64_t, tensor, element);
    case DTYPE_INT32:
        return ELEMENT(int32_t, tensor, element);
    case DTYPE_UINT32:
        return ELEMENT(uint32_t, tensor, element);
    case DTYPE_INT16:
        return ELEMENT(int16_t, tensor, element);
    case DTYPE_UINT16:
        return ELEMENT(uint16_t, tensor, element);
    default:
        return dtype_wrap(tensor->dtype, ELEMENT(uint8_t, tensor, element));
    }
}

void tensor_set_real(Tensor *tensor, int64_t element, double value) {
    if (tensor->dtype == DTYPE_FLOAT32)
        ((float *)tensor->data)[element] = (float)value;
    else if (tensor->dtype == DTYPE_FLOAT64)
        ((double *)tensor->data)[element] = value;
    else if (tensor->dtype == DTYPE_FLOAT16)
        ((uint16_t *)tensor->data)[element] = half_from_double(value);
    else if (tensor->dtype == DTYPE_BFLOAT16)
        ((uint16_t *)tensor->data)[element] =
            (uint16_t)((FloatBits){(float)dtype_round(DTYPE_BFLOAT16, value)}.bits >> 16);
    else if (dtype_in(tensor->dtype, DTYPES_SMALL_FLOAT))
        ((uint8_t *)tensor->data)[element] =
            small_float_bits(tensor->dtype, value, isfinite(value));
    else
        tensor_set_integer(tensor, element, fabs(value) < 0x1p64 ? (int64_t)(Wide)value : 0);
}

void tensor_set_integer(Tensor *tensor, int64_t element, int64_t value) {
    size_t size = dtype_info(tensor->dtype)->size;
    if (dtype_is_float(tensor->dtype))
        tensor_set_real(tensor, element, dtype_round_integer(tensor->dtype, value));
    else if (size == 8)
        ((int64_t *)tensor->data)[element] = value;
    else if (size == 4)
        ((uint32_t *)tensor->data)[element] = (uint32_t)value;
    else if (size == 2)
        ((uint16_t *)tensor->data)[element] = (uint16_t)value;
    else
        ((uint8_t *)tensor->data)[element] = (uint8_t)dtype_wrap(tensor->dtype, value);
}

void tensor_copy_element(Tensor *to, int64_t to_element, const Tensor *from, int64_t from_element) {
    size_t size = dtype_info(from->dtype)->size;
    memcpy((char *)to->data + (size_t)to_element * size,
           (const char *)from->data + (size_t)from_element * size, size);
}

bool tensor_is_unwritten(const Tensor *tensor, int64_t element) {
    size_t size = dtype_info(tensor->dtype)->size;
    const uint8_t *bytes = tensor->data;
    for (size_t at = (size_t)element * size; at < (size_t)(element + 1) * size; at++)
        if (bytes[at] != (uint8_t)(UNWRITTEN_PATTERN >> (at % 2 * 8)))
            return false;
    return true;
}

Phrase tensor_element_text(const Tensor *tensor, int64_t element) {
    if (tensor->dtype == DTYPE_BOOL)
        return phrase(tensor_integer(tensor, element) ? "true" : "false");
    if (tensor->dtype == DTYPE_UINT64)
        return phrase("%" PRIu64, (uint64_t)tensor_integer(tensor, element));
    if (!dtype_is_float(tensor->dtype))
        return phrase("%" PRId64, tensor_integer(tensor, element));
    double value = tensor_real(tensor, element);
    if (!isfinite(value))
        return isnan(value) ? phrase("NaN") : phrase("%g", value);
    for (int digits = 5;; digits++) {
        Phrase text = phrase("%.*g", digits, value);
        if (dtype_round(tensor->dtype, strtod(text.text, NULL)) == value)
            return text;
    }
}

Phrase tensor_type_text(const Tensor *tensor) {
    return phrase("%s%s", dtype_name(tensor->dtype), shape_text(&tensor->shape).text);
}

bool tensor_lists_identical(const TensorList *left, const TensorList *right) {
    bool are_identical = left->count == right->count;
    for (size_t i = 0; are_identical && i < left->count; i++)
        are_identical = tensor_identical(&left->items[i], &right->items[i]);
    return are_identical;
}
