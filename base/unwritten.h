/* What memory holds until something is written to it. */
#pragma once

/* A target fills its output buffers with these 16 bits before it runs. Repeated, they are a NaN in
 * every float type but float64, and no valid bool, and no arithmetic produces them. */
enum { UNWRITTEN_PATTERN = 0x7fa5 };
