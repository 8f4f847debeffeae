/* The files that `make` puts beside the program: harnesses, seeds, workers and plugins. */
#pragma once
#include "base/arena.h"

/* The Python that the launcher of the wheel ran under, or else python3. */
const char *own_python(void);

/* The path of one of them. */
const char *resource_path(const char *name, Arena *arena);
