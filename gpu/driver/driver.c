#include "gpu/driver/driver.h"

#include <cuda.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

/* cuda.h turns cuMemAlloc into cuMemAlloc_v2 and so on, in the fields and the symbols alike. */
/* clang-format off */
#define DRIVER_FUNCTIONS(X)                                                        \
    X(cuInit) X(cuGetErrorName) X(cuDeviceGet) X(cuDeviceGetName)                  \
    X(cuDevicePrimaryCtxRetain) X(cuDevicePrimaryCtxRelease) X(cuCtxSetCurrent)    \
    X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction)                   \
    X(cuMemAlloc) X(cuMemFree) X(cuMemcpyHtoD) X(cuMemcpyDtoH) X(cuMemsetD16)      \
    X(cuLaunchKernel) X(cuCtxSynchronize)
/* clang-format on */

typedef struct {
    Device device; /* first, so that the one pointer is both */
#define DECLARE(function) __typeof__(function) *(function);
    DRIVER_FUNCTIONS(DECLARE)
    CUdevice gpu;
    CUcontext context;
    CUmodule module;
    CUfunction kernels[];
} Driver;

/* After any but the first and the last, every call of the process fails. By number, since an older
 * cuda.h lacks some of their names. */
static StatusCode code_of(CUresult result) {
    enum {
        CONTAINED = 226,
        TENSOR_MEMORY_LEAK = 721,
        CLIENT_TERMINATED = 810,
        EXTERNAL_DEVICE = 911
    };
    switch ((int)result) {
    case CUDA_ERROR_OUT_OF_MEMORY: /* a GPU that others have filled is no fault of the kernels */
        return STATUS_UNSUPPORTED;
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case TENSOR_MEMORY_LEAK:
        return STATUS_UNSAFE;
    case CUDA_ERROR_LAUNCH_TIMEOUT:
        return STATUS_TIMEOUT;
    case CONTAINED: /* nor is a GPU that was taken away */
    case CLIENT_TERMINATED:
    case EXTERNAL_DEVICE:
        return STATUS_MISSING;
    default:
        return STATUS_REJECTED;
    }
}

static bool succeeded(const Driver *driver, CUresult result, const char *action, Status *status) {
    if (result == CUDA_SUCCESS)
        return true;
    const char *name = NULL;
    if (driver->cuGetErrorName(result, &name) != CUDA_SUCCESS)
        name = "an unknown error";
    status_set(status, code_of(result), "%s: %s", action, name);
    snprintf(status->site, sizeof status->site, "%s in %s", name, action);
    return false;
}

#define CALL(driver, status, function, ...)                                                        \
    succeeded(driver, (driver)->function(__VA_ARGS__), #function, status)

static bool allocate(Device *device, size_t bytes, void **address, Status *status) {
    CUdeviceptr pointer = 0;
    bool allocated = CALL((Driver *)device, status, cuMemAlloc, &pointer, bytes);
    *address = (void *)pointer; /* NOLINT(performance-no-int-to-ptr): kernels take pointers */
    return allocated;
}

static void release(Device *device, void *address) {
    ((Driver *)device)->cuMemFree((CUdeviceptr)address);
}

static bool upload(Device *device, void *address, const void *source, size_t bytes,
                   Status *status) {
    return CALL((Driver *)device, status, cuMemcpyHtoD, (CUdeviceptr)address, source, bytes);
}

static bool download(Device *device, void *target, const void *address, size_t bytes,
                     Status *status) {
    return CALL((Driver *)device, status, cuMemcpyDtoH, target, (CUdeviceptr)address, bytes);
}

/* A checker knows a buffer's end only from its allocation, and takes a fill for a write. */
static bool renew(Device *device, void **address, size_t bytes, Status *status) {
    if (device->checks_bounds) {
        release(device, *address);
        return allocate(device, bytes, address, status);
    }
    return CALL((Driver *)device, status, cuMemsetD16, (CUdeviceptr)*address, UNWRITTEN_PATTERN,
                bytes / 2);
}

/* Waiting for each kernel costs time, and lets a fault name the kernel that caused it. */
static bool launch(Device *device, const Launch *request, Status *status) {
    const Driver *driver = (Driver *)device;
    void *arguments[] = {(void *)request->params};
    Dim3 grid = request->grid;
    Dim3 block = request->block;
    CUresult result = driver->cuLaunchKernel(
        driver->kernels[request->kernel], grid.x, grid.y, grid.z, block.x, block.y, block.z,
        (unsigned)request->shared_bytes, NULL, arguments, NULL);
    if (result == CUDA_SUCCESS)
        result = driver->cuCtxSynchronize();
    return succeeded(driver, result, request->name, status);
}

/* The library stays loaded: it has threads of its own. */
static void close_driver(Device *device) {
    Driver *driver = (Driver *)device;
    if (driver->module)
        driver->cuModuleUnload(driver->module);
    if (driver->context)
        driver->cuDevicePrimaryCtxRelease(driver->gpu);
    free(driver);
}

static bool load_library(Driver *driver, Status *status) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return FAIL(status, STATUS_MISSING, "no CUDA driver: %s", dlerror());
#define SYMBOL_TEXT(symbol) #symbol
#define LOAD(function)                                                                             \
    driver->function = (__typeof__(driver->function))dlsym(library, SYMBOL_TEXT(function));        \
    if (!driver->function)                                                                         \
        return FAIL(status, STATUS_MISSING, "the CUDA driver lacks %s", SYMBOL_TEXT(function));
    DRIVER_FUNCTIONS(LOAD)
    return true;
}

static bool load_kernels(Driver *driver, int ordinal, const GpuCode *code, Status *status) {
    if (!CALL(driver, status, cuInit, 0) ||
        !CALL(driver, status, cuDeviceGet, &driver->gpu, ordinal) ||
        !CALL(driver, status, cuDeviceGetName, driver->device.name, sizeof driver->device.name,
              driver->gpu) ||
        !CALL(driver, status, cuDevicePrimaryCtxRetain, &driver->context, driver->gpu) ||
        !CALL(driver, status, cuCtxSetCurrent, driver->context))
        return false;
    if (!CALL(driver, status, cuModuleLoadData, &driver->module, code->image))
        return FAIL_IN(status, GPU_WITHOUT_CODE " %s", driver->device.name);
    for (size_t kernel = 0; kernel < code->count; kernel++)
        if (!CALL(driver, status, cuModuleGetFunction, &driver->kernels[kernel], driver->module,
                  code->names[kernel]))
            return false;
    return true;
}

Device *driver_open(int ordinal, const GpuCode *code, Status *status) {
    Driver *driver = calloc(1, sizeof *driver + code->count * sizeof(CUfunction));
    if (!driver) {
        status_set(status, STATUS_IO, "out of memory");
        return NULL;
    }
    driver->device = (Device){"", allocate, release, upload, download, renew, launch, close_driver};
    if (load_library(driver, status) && load_kernels(driver, ordinal, code, status))
        return &driver->device;
    close_driver(&driver->device);
    status->code = STATUS_MISSING;
    return NULL;
}
