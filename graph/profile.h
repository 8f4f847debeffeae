/* A case's profile: for each input, the least, the tuned-for and the greatest shape or values. */
#pragma once

#include "graph/case.h"

/* Whether `tensor` lies between `least` and `most`: by values where those have data, else by shape.
 */
bool profile_range_holds(const Tensor *least, const Tensor *tensor, const Tensor *most);

/* Fails unless opt and every run lie between min and max. */
bool profile_check(const Case *subject, Status *status);

/* Sets one input's min and max to the narrowest that hold its opt and its runs. */
void profile_tighten(Case *subject, size_t input, Arena *arena);

/* Sets the profile of a checked model to span the runs, with the first run as opt. Each input
 * has one rank in all runs. */
void profile_span_runs(Case *subject, Arena *arena);

/* Whether an input's profile says anything that its declared shape does not. */
bool profile_is_informative(const Case *subject, size_t input);
