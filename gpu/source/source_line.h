/* From an instruction of the traced kernels to its place in their source. */
#pragma once

#include "base/text.h"

/* Writes "kernels/ops/norm.cu:12" for the call that returns to `address`. Loads and stores are
 * placed where the prelude's helpers were called. A stripped binary gives "an unknown line". */
Phrase source_line(const void *address);
