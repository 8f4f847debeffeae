/* Copying and changing cases. */
#pragma once

#include "graph/case.h"

/* A copy that can be edited, which shares tensors' data and strings with `source`. */
Case case_fork(const Case *source, Arena *arena);

/* A copy that shares nothing with `source`. */
Case case_copy(const Case *source, Arena *arena);

/* A fork with one of the runs, and the same profile. */
Case case_with_one_run(const Case *source, size_t run, Arena *arena);

/* A fork that performs all of the runs so many times over. */
Case case_repeat_runs(const Case *source, size_t times, Arena *arena);

/* Makes every reader of `from`, and every graph that returns it, use `to` instead. */
void graph_replace_uses(Graph *graph, ValueId from, ValueId to);

/* Removes the nodes, branch outputs, initializers and inputs that no output depends on. */
void case_prune(Case *subject, Arena *arena);

/* Rewrites the declarations of a checked model to fit its lanes. Inputs' extents that differ
 * between lanes become symbolic, and those that were symbolic stay so. Outputs are declared as far
 * as all lanes agree, and nothing else is declared. */
void case_declare(Case *subject, Arena *arena);

/* Declares the inputs and outputs that are not declared, and leaves the rest as it is. */
void case_declare_missing(Case *subject, Arena *arena);
