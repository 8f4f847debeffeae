/* What opsieve's simulator lends to a plugin. opsieve_cuda.h is the way to use it. */
#ifndef OPSIEVE_SIMULATOR_H
#define OPSIEVE_SIMULATOR_H

#include <stdbool.h>

#include "opsieve_plugin.h"

struct OpsieveSimulator {
    /* Runs `thread(context)` as each thread of a grid. False if the launch did something illegal.
     */
    bool (*launch)(const char *name, const unsigned grid[3], const unsigned block[3],
                   void (*thread)(const void *context), const void *context);
    const unsigned (*position)[3]; /* the running thread's threadIdx, blockIdx, blockDim, gridDim */
    void (*barrier)(const char *site);
    /* Waits for the lanes in `mask`, and returns the 32 bits of the lane `distance` away by xor. */
    float (*shuffle)(unsigned mask, float bits, int distance, const char *site);
    void (*access)(const void *address, size_t size, bool writes, const void *instruction);
    /* Scratch memory for the node's kernels, unwritten or zeroed. It is freed with the node. */
    void *(*allocate)(size_t bytes, bool zeroed);
    /* The host wrote all of a tensor or a scratch buffer. */
    void (*note_written)(void *address, size_t bytes);
    /* Since version 2. The next launch has `bytes` of dynamic shared memory, in an `array` that has
     * room for `capacity`. */
    void (*limit_shared)(void *array, size_t capacity, size_t bytes);
};

#endif
