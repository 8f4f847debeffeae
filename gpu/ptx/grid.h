/* Runs a launch on the simulated GPU, to its end. Callers take turns. */
#pragma once

#include "gpu/check/streams.h"
#include "gpu/check/tolerance.h"
#include "gpu/device.h"
#include "gpu/ptx/module.h"

/* Few, since programs size their grids by it. */
enum { MULTIPROCESSORS = 8, MULTIPROCESSOR_THREADS = 2048, MULTIPROCESSOR_BLOCKS = 32 };

typedef struct {
    Kernel *kernel;
    Dim3 grid;
    Dim3 block;
    size_t dynamic_shared_bytes;
    size_t most_dynamic_shared_bytes; /* what the program opted in to; 0 for the default limit */
    const void *parameters;           /* laid out as KernelTraits says */
    bool is_cooperative;
    Timeline *stream;
    bool is_checked; /* without checks, only what would fault on a GPU is a defect */
    Tolerance tolerance;
    unsigned cores;                 /* the most to use; 0 for all that the process may */
    double timeout;                 /* seconds in which no block ends; 0 for no limit */
    _Atomic double *last_block_end; /* kept up to date, for whoever watches */
} GridLaunch;

/* Each end but the first has been reported as a defect. */
typedef enum {
    GRID_FINISHED, /* perhaps with defects: a checked launch skips a bad access and goes on */
    GRID_BAD_CONFIGURATION,
    GRID_TOO_MUCH_SHARED_MEMORY,
    GRID_TOO_LARGE_TO_COOPERATE,
    GRID_ILLEGAL_ADDRESS,
    GRID_MISALIGNED_ADDRESS,
    GRID_ASSERTED,
    GRID_TRAPPED,
    GRID_DEADLOCKED,
    GRID_TIMED_OUT,   /* STATUS_TIMEOUT */
    GRID_UNSUPPORTED, /* STATUS_UNSUPPORTED: a missing instruction, or PTX that cannot be read */
} GridEnd;

/* A kernel's printf goes to standard output, and a failed assert to standard error. */
GridEnd grid_run(const GridLaunch *launch);

/* How many blocks of a kernel one multiprocessor holds at once. */
unsigned grid_occupancy(size_t block_threads, size_t shared_bytes, unsigned architecture);

/* The most shared memory that a block can opt in to, on a device of an architecture such as 80. */
size_t grid_most_shared_bytes(unsigned architecture);
