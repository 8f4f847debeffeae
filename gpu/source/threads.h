/* Runs a grid on the CPU, one block at a time, with each thread that waits on a fiber. */
#pragma once

#include "base/text.h"
#include "gpu/device.h"

typedef void (*SimKernel)(const void *params);

/* Runs every thread of a launch. Fails as STATUS_UNSAFE if the launch is illegal on a GPU or its
 * threads wait for each other forever. */
bool sim_run_grid(SimKernel kernel, const Launch *launch, Status *status);

/* Frees the fibers' stacks, which are otherwise kept from launch to launch. */
void sim_free_stacks(void);

/* The rest is for the shim. */

typedef struct {
    Dim3 thread;
    Dim3 block;
    Dim3 block_size;
    Dim3 grid_size;
} SimPosition;

/* Of the thread that is running. */
extern SimPosition sim_position;

#define SIM_TEXT(line) #line
#define SIM_LINE(line) SIM_TEXT(line)
#define SIM_HERE __FILE__ ":" SIM_LINE(__LINE__)

/* Waits for the whole block, which must come to the same `site`. */
void sim_barrier(const char *site);

/* Waits for the lanes in `mask`, and returns the value of the lane `distance` away by xor. */
float sim_shuffle(unsigned mask, float value, int distance, const char *site);

/* Poisons a shared array the first time that a block declares it. */
void sim_share(void *array, size_t bytes, uint64_t *last_block);
