/* The memory that a program has allocated or registered through the stand-ins. */
#pragma once

#include "gpu/check/memory.h"
#include "gpu/libs/errors.h"

/* No bytes give a null pointer. */
CudaError allocation_new(MemoryKind kind, size_t bytes, void **start);

CudaError allocation_register(void *start, size_t bytes);

/* The live one that starts at an address, or NULL. */
Region *allocation_at(const void *start);

void allocation_free(Region *region);

void allocations_free_all(void);
