/* The overlap of two boxes, shared with the property that those which survive overlap little. */
#pragma once

#include "reference/ball.h"

/* The intersection over the union of two boxes of four balls each. */
Ball boxes_overlap(const Ball *first, const Ball *second, bool by_centers, const Format *format);
