/* Edits that make a case no smaller, but its failure easier to read. */
#pragma once
#include "graph/case.h"

/* Draws every float input anew from [-1, 1]. */
void case_use_ordinary_data(Case *candidate, Arena *arena);

/* Multiplies every float input that decides no shape. */
void case_scale_data(Case *candidate, double factor, Arena *arena);

/* Puts a finite value of some size in the place of each stored NaN and infinity. */
void case_make_finite(Case *candidate, double size, Arena *arena);

/* Gives each stored tensor an extent of 1 where it has 0, and values to fill it. */
void case_fill_empty(Case *candidate, Arena *arena);
