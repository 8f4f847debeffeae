/* Whether a case is valid. */
#pragma once

#include "graph/case.h"

/* Checks the model, the profile, and the shapes in every run and in a stated profile. */
bool case_check(Case *subject, Arena *arena, Status *status);

/* Fails unless a tensor has the type and the shape that a value is declared with. */
bool tensor_fits_declaration(const Tensor *tensor, const Value *value, Status *status);

/* The most places, in one run, that ONNX's checker or a runtime may rightly refuse: a branch that
 * could not run if it were taken, or an output of no known rank. */
size_t case_count_refusable(const Case *subject, Arena *arena);
