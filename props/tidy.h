/* Makes an edited case whole again, so that passes need only make their one change. */
#pragma once

#include "graph/case.h"

/* Prunes, gives each graph outputs of its own, makes names unique, fits the profile and the
 * declarations, and checks the result. Returns false if it is not a valid case. */
bool tidy_case(Case *candidate, Arena *arena);

/* ONNX's checker wants a rank for each output. The reference gives those that case_declare did not
 * know. */
void declare_missing_ranks(Case *subject, Arena *arena);

/* As tidy_case, for an edit that may change types. It also fails if a target could rightly refuse
 * the result, and not the original. */
bool tidy_variant(Case *variant, const Case *original, Arena *arena);
