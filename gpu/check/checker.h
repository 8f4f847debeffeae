/* Checks every load and store of the traced kernels: bounds, alignment, unwritten memory and races.
 * Their memory comes from one reserved range of addresses, so that an access can be told from one
 * to the stack, and a stray one from a good one. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/status.h"
#include "base/text.h"

/* Where a simulator stands, which it keeps up to date. A phase ends at each barrier and with each
 * block. */
typedef struct {
    uint64_t phase;
    uint64_t block_start; /* the running block's first phase */
    uint64_t launch_start;
    unsigned block; /* the running block and thread, counted through all three axes */
    unsigned thread;
    /* Ends the launch as STATUS_UNSAFE, and does not return. */
    void (*abandon)(const char *cause, const char *site, Phrase detail);
} SimClock;

extern SimClock sim_clock;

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
