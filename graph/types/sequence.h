/* A sequence is held as one tensor of rank 1: its parts' elements, end to end. Only its shape tells
 * the parts, so code that compares or counts elements need not know. An optional that holds
 * something is that thing. */
#pragma once

#include "graph/tensor.h"

enum { MAX_SEQUENCE_LENGTH = 1 << 16 };

/* The shape of an optional that holds nothing. */
Shape shape_absent(void);

/* The shape of a sequence of tensors, whose shapes are copied. Fails past a limit. */
bool sequence_shape(const Shape *shapes, size_t count, Arena *arena, Shape *shape, Status *status);

/* Copies some tensors into a sequence. Fails past a limit, or unless all have the type. */
bool sequence_join(DType dtype, const TensorList *parts, Arena *arena, Tensor *sequence,
                   Status *status);

/* The tensors of a sequence, which share its data. */
TensorList sequence_parts(const Tensor *sequence, Arena *arena);

/* Where a part starts among the elements; the number of parts gives the end. */
int64_t sequence_offset(const Shape *shape, size_t part);
