/* Models that hold operators which the reference lacks. All the rest is still judged. */
#pragma once

#include "graph/case.h"

/* Makes a case of the nodes that can run without those operators. Returns false if none is valid.
 */
bool case_known_part(const Case *subject, Arena *arena, Case *part);
