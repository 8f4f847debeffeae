/* The floats of 8, 6 and 4 bits. */
#pragma once

#include "graph/dtype.h"

/* The value of some bits. Those above the type's own are ignored. */
double small_float_value(DType dtype, uint8_t bits);

/* Rounds to nearest, ties to even. Past the largest value, a type that has infinity or NaN gives
 * that unless it `saturates`. NaN becomes 0 in a type without one. float8e8m0 drops the sign, and
 * its ties go up. */
uint8_t small_float_bits(DType dtype, double value, bool saturates);

bool small_float_has_nan(DType dtype);
