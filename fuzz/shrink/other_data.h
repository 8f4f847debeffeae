/* Edits that make a case no smaller, but its failure easier to read. */
#pragma once
#include "graph/case.h"

/* Draws every float input anew from [-1, 1]. */
void case_use_ordinary_data(Case *candidate, Arena *arena);

/* Multiplies every float input that decides no shape. */
void case_scale_data(Case *candidate, double factor, Arena *arena);
