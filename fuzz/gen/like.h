/* Cases of the model of --like: its graph as it is, with new extents and values. */
#pragma once
#include "fuzz/gen/generate.h"

/* As generate_case. */
bool generate_like(const GeneratorOptions *options, Tape *tape, Arena *arena, Case *subject,
                   Status *status);
