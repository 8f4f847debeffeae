/* Computing what has been lowered, on the back end. */
#pragma once
#include "fuzz/targets/ggml/lowering.h"

/* Computes those of some values that the host lacks, as one graph, and fetches them into the facts.
 */
bool device_fetch(Lowering *lowering, const ValueIds *ids);

/* An input with its data on the host; NULL if that failed. */
const Tensor *host_input(Lowering *lowering, size_t position);

/* Frees the buffers of a run. */
void device_release(Lowering *lowering);
