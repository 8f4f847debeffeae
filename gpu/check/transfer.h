/* Checks what a library does to device memory on a stream: a copy, a fill, a matrix product. */
#pragma once

#include "gpu/check/streams.h"

/* Each takes a work_start(stream, "cudaMemcpyAsync", 1), and moves no data. A range of the host's
 * own memory passes. One that leaves its region, or is freed, is reported as a defect and gives
 * false: the caller must not touch it. A race with another stream is reported and gives true. */

bool transfer_read(const Work *work, const void *source, size_t bytes);

bool transfer_write(const Work *work, void *target, size_t bytes);

/* Both, where bytes that were unwritten in the source become so in the target. */
bool transfer_copy(const Work *work, void *target, const void *source, size_t bytes);

/* Reads operands to compute with, so that an unwritten byte among them is a defect too. */
bool transfer_use(const Work *work, const void *source, size_t bytes);
