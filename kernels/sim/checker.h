/* Checks every load and store of the traced kernels: bounds, alignment, unwritten memory and races.
 * Their memory comes from one reserved range of addresses, so that an access can be told from one
 * to the stack, and a stray one from a good one. */
#pragma once

#include <stddef.h>

#include "base/status.h"

/* Allocates device memory, unwritten. */
bool checker_allocate(size_t bytes, void **address, Status *status);

/* Once nothing is allocated, the addresses are used again. */
void checker_release(void *address);

/* From now on an allocation has only its first `bytes`, and none of them is written. */
void checker_reuse(void *address, size_t bytes);

/* The host wrote the first `bytes` of an allocation. */
void checker_note_upload(void *address, size_t bytes);

/* The running block's shared array for a declaration, which `key` stands for. */
void *checker_shared(const void *key, size_t bytes);

/* For a plugin's kernels, whose shared arrays all lie in one stretch of their own memory. */
void checker_adopt_shared(const void *start, size_t bytes);

/* Checks one of a plugin's loads or stores. */
void checker_access(const void *address, size_t size, bool writes, const void *instruction);
