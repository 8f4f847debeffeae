/* Softmax's own rounding, for the property that its rows sum to 1. */
#pragma once

#include "reference/ball.h"

/* The relative error of an element of a row of `length`, apart from that of its inputs. */
double softmax_error(int64_t length, const Format *format);
