/* NumPy's .npy format. */
#pragma once
#include "base/files.h"
#include "graph/tensor.h"

/* Whether bytes start as an .npy file does. */
bool npy_is(Bytes bytes);

/* Decodes an array of numbers, in either byte order and either order of axes. */
bool npy_read(Bytes bytes, Arena *arena, Tensor *tensor, Status *status);

/* Encodes a tensor. bfloat16, which NumPy lacks, goes as pairs of bytes. */
Bytes npy_write(const Tensor *tensor, Arena *arena);
