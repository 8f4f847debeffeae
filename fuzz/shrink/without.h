/* A case with one operator taken out, to see whether it fails for another reason too. */
#pragma once
#include "graph/case.h"

/* Replaces each node of an operator with the reference's results, and keeps all that feeds it in
 * sight. Returns false if the case has no such node, or if one cannot be cut. */
bool case_without_op(const Case *subject, OpKind op, Arena *arena, Case *rest);
