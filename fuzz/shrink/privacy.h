/* What a shrunk case still tells of the model that it came from. */
#pragma once
#include "graph/case.h"

/* Renames a checked case's values x0, w0, v0, y0 and so on, and its symbolic extents n0. */
void case_rename_plainly(Case *subject, Arena *arena);

/* No finding keeps the names of nodes. */
void case_drop_node_names(Case *subject, Arena *arena);

/* Names the stored tensors, other than shapes, that hold more than small whole numbers. */
Phrase case_telling_values(Case *subject, Arena *arena);

/* Whether its finite values are all small whole numbers, which give nothing away. */
bool tensor_is_plain(const Tensor *tensor);
