/* Shows the checker every load and store of kernels that were compiled to call it. An access that
 * is not to the device's memory, such as one to the stack, is passed over. */
#pragma once

#include "gpu/check/order.h"

/* Where the simulator stands, which it keeps up to date. */
typedef struct {
    LaunchCheck launch;
    BlockOrder block;
    unsigned thread;
    void (*abandon)(void); /* ends the launch once something is found, and does not return */
} Trace;

extern Trace trace;

/* Allocates device memory, unwritten. */
bool traced_allocate(size_t bytes, void **address, Status *status);

void traced_release(void *address);

/* From now on an allocation has only its first `bytes`, and none of them is written. */
void traced_reuse(void *address, size_t bytes);

/* The host wrote all of an allocation. */
void traced_note_upload(void *address, size_t bytes);

/* The running block's shared array for one declaration. */
typedef struct {
    Region *region;
    uint64_t serial; /* of the last block to declare it */
} TracedArray;

void *traced_shared(TracedArray *array, size_t bytes);

/* For a plugin's kernels, whose shared arrays all lie in one stretch of their own memory. */
void traced_adopt_shared(void *start, size_t bytes);

/* Within that stretch, an array of `capacity` of which launches now have only the first `bytes`. */
void traced_limit_shared(void *start, size_t capacity, size_t bytes);

/* Checks one of a plugin's loads or stores. */
void traced_access(const void *address, size_t size, bool writes, const void *instruction);
