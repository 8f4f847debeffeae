/* Conversion to the small floats, shared with QuantizeLinear. */
#pragma once

#include "reference/evaluate.h"

/* Rounds a ball as a node's attributes `saturate` and `round_mode` say. */
Ball round_to_small_float(const Evaluation *evaluation, const Node *node, Ball x, DType dtype);
