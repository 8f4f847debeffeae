/* The operators that are a function of one element, as ONNX's text defines them. */
#pragma once

#include "graph/ops/elementwise.h"
#include "tests/unit/number.h"

/* Whether there is a formula for an operator. */
bool has_formula(OpKind op);

/* `x` is a float32, so that both computations take the same side of a threshold. */
Number formula_apply(OpKind op, Coefficients coefficients, Number x);
