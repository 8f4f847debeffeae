/* Tensors for people to read. */
#pragma once

#include <stdio.h>

#include "base/json.h"
#include "graph/tensor.h"

/* Prints a small tensor's elements, or a larger one's range. */
void tensor_print_values(FILE *stream, const Tensor *tensor);

/* Prints a line: the name, the type, the shape and the values. */
void tensor_print(FILE *stream, const char *name, const Tensor *tensor);

/* The extents, as a list. The caller owns it. */
json_t *shape_json(const Shape *shape);

/* The name, type, shape and range. The caller owns it. */
json_t *tensor_json(const char *name, const Tensor *tensor);
