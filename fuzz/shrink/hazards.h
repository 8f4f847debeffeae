#pragma once
#include "graph/case.h"

/* Counts what an edit must not add, since the case could then fail for another reason. */
size_t case_count_hazards(const Case *subject, Arena *arena);
