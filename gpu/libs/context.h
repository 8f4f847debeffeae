/* What the stand-ins' calls share: the call in progress, and the state of the one context. */
#pragma once

#include "gpu/libs/errors.h"
#include "gpu/libs/gate.h"

typedef struct {
    const Export *call;
    const void *caller;      /* its return address */
    CudaError sticky_error;  /* after a kernel's fault, as on a GPU, until the device is reset */
    bool is_held_by_runtime; /* so that the driver's last release does not reset it */
} Context;

extern Context context;

/* For cudaGetLastError. */
extern _Thread_local CudaError last_runtime_error;

/* Reports that the call in progress cannot be simulated, and returns CUDA_NOT_SUPPORTED. */
CudaError context_refuse(const char *reason);
