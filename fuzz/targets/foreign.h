/* What the targets that wrap another's library share. */
#pragma once
#include "graph/case.h"

/* Copies a runtime's tensor, whose type is numbered as ONNX's, to the end of `outputs`. `dims`
 * need not hold more than MAX_RANK extents. */
bool foreign_add_output(int dtype, size_t rank, const int64_t *dims, const void *data, Arena *arena,
                        TensorList *outputs, Status *status);

/* One Relu, to try a runtime's settings on before any case could be blamed for them. */
Case foreign_plainest_case(Arena *arena);
