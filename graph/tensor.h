/* Dense row-major tensors in host memory. */
#pragma once

#include "base/arena.h"
#include "base/unwritten.h"
#include "graph/dtype.h"
#include "graph/shape.h"

/* Passed by value. Once filled, the data is shared between copies and never changed. */
typedef struct {
    DType dtype;
    Shape shape;
    void *data; /* NULL where only the type and the shape matter */
} Tensor;

typedef LIST(Tensor) TensorList;

/* A tensor of zeros. */
Tensor tensor_new(Arena *arena, DType dtype, const Shape *shape);

/* A rank-1 int64 tensor. */
Tensor tensor_of_integers(Arena *arena, const int64_t *integers, int64_t count);

/* A copy with data of its own. */
Tensor tensor_copy(Arena *arena, const Tensor *source);

/* A copy of `length` positions along `axis`, from `first`. */
Tensor tensor_slice(Arena *arena, const Tensor *source, int axis, int64_t first, int64_t length);

/* The number of elements. */
int64_t tensor_count(const Tensor *tensor);

/* The size of the data. */
size_t tensor_bytes(const Tensor *tensor);

/* Whether type and shape agree. */
static inline bool tensor_matches(const Tensor *one, const Tensor *other) {
    return one->dtype == other->dtype && shape_equal(&one->shape, &other->shape);
}

/* Whether type, shape and bits agree. */
bool tensor_identical(const Tensor *left, const Tensor *right);

/* The same for each of two lists' tensors. */
bool tensor_lists_identical(const TensorList *left, const TensorList *right);

/* Whether a float tensor holds NaN, or a magnitude above `limit`. */
bool tensor_holds_beyond(const Tensor *tensor, double limit);

/* An element of any type; an int64 past 2^53 is rounded. */
double tensor_real(const Tensor *tensor, int64_t element);

/* An element of an integer or bool tensor. */
int64_t tensor_integer(const Tensor *tensor, int64_t element);

/* The same, with a uint64's own value in place of its bits. */
static inline Wide tensor_wide(const Tensor *tensor, int64_t element) {
    return dtype_widen(tensor->dtype, tensor_integer(tensor, element));
}

/* Stores a value, rounded to a float type or truncated to an integer type that holds it. */
void tensor_set_real(Tensor *tensor, int64_t element, double value);

/* Stores an integer, wrapped or rounded to the tensor's type. */
void tensor_set_integer(Tensor *tensor, int64_t element, int64_t value);

/* Copies one element, bit for bit, between tensors of one type. */
void tensor_copy_element(Tensor *to, int64_t to_element, const Tensor *from, int64_t from_element);

/* Whether an element still holds UNWRITTEN_PATTERN. */
bool tensor_is_unwritten(const Tensor *tensor, int64_t element);

/* Writes an element with the fewest digits that identify it. */
Phrase tensor_element_text(const Tensor *tensor, int64_t element);

/* Writes "float32[2,3]". */
Phrase tensor_type_text(const Tensor *tensor);
