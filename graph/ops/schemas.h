/* The table of operators. Other code reads it through graph/ops.h. */
#pragma once

#include "graph/ops.h"

extern const OpSchema op_schemas[OP_COUNT];
