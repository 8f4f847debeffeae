/* Several cases side by side in one model, for a target that takes long to build. */
#pragma once
#include "graph/case.h"

/* Whether two cases can share a model, and be built as each would be alone. */
bool cases_can_pack(const Case *one, const Case *other);

/* The pack of checked cases. It has their inputs and outputs in order, and the runs of the one with
 * the most. The others repeat their last. */
Case case_pack(const Case *const *members, size_t count, Arena *arena);

/* What the names of the member at a position start with. */
Phrase pack_prefix(size_t position);
