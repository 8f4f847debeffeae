/* The device that runs kernels on a GPU, through a driver that is loaded at run time. */
#pragma once

#include "gpu/device.h"

/* How the message starts where there is a GPU, and it cannot run the kernels. */
#define GPU_WITHOUT_CODE "the kernels do not load on the GPU"

typedef struct {
    const void *image; /* a fat binary */
    const char *const *names;
    size_t count;
} GpuCode;

/* Opens a GPU by its CUDA ordinal. Returns NULL, as STATUS_MISSING, if the build had no nvcc, or
 * there is no driver or no such GPU. */
Device *driver_open(int ordinal, const GpuCode *code, Status *status);
