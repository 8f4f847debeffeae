/* The evidence of a failure that says nothing of itself, such as a wrong answer. */
#pragma once

#include "fuzz/triage/name.h"

void name_by_graph(Cause *cause);

/* Returns false unless the case needs one operator both inside a subgraph and outside. */
bool name_repeated_function(Cause *cause);
