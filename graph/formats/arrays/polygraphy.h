/* Polygraphy's JSON, in which each array is an .npy file in base64. */
#pragma once
#include "graph/formats/arrays/arrays.h"

/* Reads what --save-inputs or --save-outputs wrote. */
bool polygraphy_read(Bytes bytes, const char *path, Arena *arena, Recordings *recordings,
                     Status *status);

/* Writes the tensors of each run, as --load-inputs takes them. */
bool polygraphy_write_inputs(const char *path, const Recording *inputs, Status *status);
