/* A stand-in for libcuda.so.1 that forwards launches to the simulator. It exercises the host code
 * of the `cuda` target, refusing what the real driver would, and says nothing about a GPU.
 *
 * OPSIEVE_TEST_DRIVER_FAULT names a kernel that then dies of an illegal address. */
#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/compiled/compiled.h"

typedef struct Allocation {
    struct Allocation *next;
    char *start;
    size_t bytes;
} Allocation;

/* How nvcc's output begins. */
typedef struct {
    uint32_t magic;
    uint16_t version;
    uint16_t header_bytes;
    uint64_t body_bytes;
} FatbinHeader;

struct CUctx_st {
    bool retained;
    bool current;
    CUresult lasting_error;
    Allocation *allocations;
};

struct CUmod_st {
    const FatbinHeader *image;
};

struct CUfunc_st {
    KernelId kernel;
};

static bool initialized;
static struct CUctx_st context;
static struct CUmod_st module;
static struct CUfunc_st functions[KERNEL_COUNT];

static CUresult context_state(void) {
    if (!initialized)
        return CUDA_ERROR_NOT_INITIALIZED;
    return context.current ? context.lasting_error : CUDA_ERROR_INVALID_CONTEXT;
}

/* The host's view of a range that lies within one allocation. */
static CUresult find_range(CUdeviceptr address, size_t bytes, char **start) {
    if (context_state() != CUDA_SUCCESS)
        return context_state();
    for (const Allocation *held = context.allocations; held; held = held->next) {
        CUdeviceptr first = (CUdeviceptr)held->start;
        if (address >= first && address + bytes <= first + held->bytes) {
            *start = held->start + (address - first);
            return CUDA_SUCCESS;
        }
    }
    return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuInit(unsigned flags) {
    initialized = flags == 0;
    return initialized ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorName(CUresult error, const char **name) {
    *name = error == CUDA_ERROR_ILLEGAL_ADDRESS  ? "CUDA_ERROR_ILLEGAL_ADDRESS"
            : error == CUDA_ERROR_INVALID_DEVICE ? "CUDA_ERROR_INVALID_DEVICE"
                                                 : "another error";
    return CUDA_SUCCESS;
}

static bool is_there(int ordinal) {
    const char *devices = getenv("OPSIEVE_TEST_DRIVER_DEVICES");
    return ordinal >= 0 && ordinal < (devices ? strtol(devices, NULL, 10) : 1);
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    const char *log_path = getenv("OPSIEVE_TEST_DRIVER_LOG");
    FILE *log = is_there(ordinal) && log_path ? fopen(log_path, "a") : NULL;
    if (log) {
        fprintf(log, "%d\n", ordinal);
        fclose(log);
    }
    *device = ordinal;
    return !initialized        ? CUDA_ERROR_NOT_INITIALIZED
           : is_there(ordinal) ? CUDA_SUCCESS
                               : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
    snprintf(name, (size_t)size, "the test driver (no GPU)");
    return is_there(device) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *retained, CUdevice device) {
    *retained = &context;
    context.retained = is_there(device);
    return context.retained ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
    if (context.allocations)
        fputs("the test driver: device memory was leaked\n", stderr);
    context.retained = context.current = false;
    return is_there(device) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuCtxSetCurrent(CUcontext wanted) {
    context.current = wanted == &context && context.retained;
    return context_state();
}

CUresult cuCtxSynchronize(void) {
    return context_state();
}

CUresult cuModuleLoadData(CUmodule *loaded, const void *image) {
    module.image = image;
    *loaded = &module;
    return module.image->magic == 0xba55ed50 ? context_state() : CUDA_ERROR_INVALID_IMAGE;
}

CUresult cuModuleUnload(CUmodule loaded) {
    loaded->image = NULL;
    return context_state();
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule loaded, const char *name) {
    char section[96];
    size_t length = (size_t)snprintf(section, sizeof section, ".text.%s", name) + 1;
    for (KernelId kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        if (strcmp(kernel_names[kernel], name) != 0 ||
            !memmem(loaded->image + 1, loaded->image->body_bytes, section, length))
            continue;
        functions[kernel].kernel = kernel;
        *function = &functions[kernel];
        return context_state();
    }
    return CUDA_ERROR_NOT_FOUND;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
    if (context_state() != CUDA_SUCCESS || bytes == 0)
        return bytes == 0 ? CUDA_ERROR_INVALID_VALUE : context_state();
    Allocation *held = malloc(sizeof *held);
    if (!held)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *held = (Allocation){context.allocations, malloc(bytes), bytes};
    context.allocations = held;
    *address = (CUdeviceptr)held->start;
    return held->start ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemFree(CUdeviceptr address) {
    for (Allocation **link = &context.allocations; *link; link = &(*link)->next) {
        Allocation *held = *link;
        if ((CUdeviceptr)held->start == address) {
            *link = held->next;
            free(held->start);
            free(held);
            return context_state();
        }
    }
    return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemcpyHtoD(CUdeviceptr target, const void *source, size_t bytes) {
    char *start = NULL;
    CUresult result = find_range(target, bytes, &start);
    if (start)
        memcpy(start, source, bytes);
    return result;
}

CUresult cuMemcpyDtoH(void *target, CUdeviceptr source, size_t bytes) {
    char *start = NULL;
    CUresult result = find_range(source, bytes, &start);
    if (start)
        memcpy(target, start, bytes);
    return result;
}

CUresult cuMemsetD16(CUdeviceptr target, unsigned short value, size_t count) {
    char *start = NULL;
    CUresult result =
        target % 2 == 0 ? find_range(target, 2 * count, &start) : CUDA_ERROR_INVALID_VALUE;
    for (size_t i = 0; start && i < count; i++)
        memcpy(start + 2 * i, &value, 2);
    return result;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **arguments, void **extra) {
    if (context_state() != CUDA_SUCCESS)
        return context_state();
    if (shared_bytes != 0 || stream || extra || !module.image)
        return CUDA_ERROR_INVALID_VALUE;
    Launch launch = {function->kernel,
                     {grid_x, grid_y, grid_z},
                     {block_x, block_y, block_z},
                     arguments[0],
                     kernel_names[function->kernel]};
    Status status;
    const char *doomed = getenv("OPSIEVE_TEST_DRIVER_FAULT");
    /* As on a GPU, the launch succeeds and a later call tells of the fault. */
    if (doomed && strcmp(doomed, launch.name) == 0)
        context.lasting_error = CUDA_ERROR_ILLEGAL_ADDRESS;
    else if (!sim_run_grid(plain_kernels[launch.kernel], &launch, &status))
        context.lasting_error = CUDA_ERROR_LAUNCH_FAILED;
    return CUDA_SUCCESS;
}
