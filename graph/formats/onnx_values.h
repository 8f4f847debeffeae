/* Types on the wire, and the values that are not dense tensors. */
#pragma once

#include "graph/formats/onnx_wire.h"

/* Moves a message that was filled on the stack into the arena. */
#define KEEP(arena, message) arena_copy(arena, &(message), sizeof(message))

/* Reads a type. `declared` is NULL if it says nothing. */
bool wire_read_type(const Wire__Type *type, Arena *arena, const Declaration **declared,
                    Status *status);

/* NULL for a type that cannot be written, which a runtime then infers. */
Wire__Type *wire_type(const Declaration *declared, Arena *arena);

/* Makes a dense tensor of a sparse one's values and indices, which have been read. */
bool tensor_densify(const Wire__SparseTensor *message, const Tensor *values, const Tensor *indices,
                    Arena *arena, Tensor *dense, Status *status);
