/* The one device, and its one context. */
#include <stddef.h>

#include "base/arena.h"
#include "gpu/libs/allocations.h"
#include "gpu/libs/calls/calls.h"
#include "gpu/libs/context.h"
#include "gpu/libs/programs.h"
#include "gpu/libs/queues.h"

/* The stack, printf's buffer, the heap and so on. They are kept only to be read back. */
static size_t limits[] = {1 << 10, 1 << 20, 8 << 20, 2, 2048, 64, 0};

static unsigned context_holders;
static unsigned device_flags;
static _Thread_local void *current_context;

static CudaError check_device(int device) {
    return device == 0 ? CUDA_OK : CUDA_INVALID_DEVICE;
}

static CudaError count_devices(int *count) {
    *count = 1;
    return CUDA_OK;
}

static CudaError get_current_device(int *device) {
    *device = 0;
    return CUDA_OK;
}

static CudaError get_device(int *device, int ordinal) {
    *device = 0;
    return check_device(ordinal);
}

static CudaError can_access_peer(int *can, int device, int peer) {
    *can = 0;
    return check_device(device | peer);
}

static CudaError synchronize(void) {
    streams_finish_all();
    return CUDA_OK;
}

static CudaError reset(void) {
    streams_finish_all();
    allocations_free_all();
    programs_reset();
    context.sticky_error = CUDA_OK;
    return CUDA_OK;
}

static CudaError retain_context(void **handle, int device) {
    *handle = &context;
    context_holders += device == 0;
    return check_device(device);
}

static CudaError create_context(void **handle) {
    current_context = &context;
    return retain_context(handle, 0);
}

static CudaError release_context(void) {
    if (context_holders == 0)
        return CUDA_INVALID_VALUE;
    return --context_holders == 0 && !context.is_held_by_runtime ? reset() : CUDA_OK;
}

static CudaError set_context(void *handle) {
    if (handle && handle != &context)
        return CUDA_INVALID_VALUE;
    current_context = handle;
    return CUDA_OK;
}

static CudaError get_context(void **handle) {
    if (handle)
        *handle = context.is_held_by_runtime ? &context : current_context;
    return CUDA_OK;
}

static CudaError get_context_state(int device, unsigned *flags, int *is_active) {
    *flags = device_flags;
    *is_active = context_holders > 0 || context.is_held_by_runtime;
    return check_device(device);
}

static CudaError set_flags(unsigned flags) {
    device_flags = flags;
    return CUDA_OK;
}

static CudaError set_context_flags(int device, unsigned flags) {
    return device ? CUDA_INVALID_DEVICE : set_flags(flags);
}

static CudaError get_flags(unsigned *flags) {
    *flags = device_flags;
    return CUDA_OK;
}

static CudaError set_limit(unsigned limit, size_t value) {
    if (limit >= COUNT_OF(limits))
        return CUDA_UNSUPPORTED_LIMIT;
    limits[limit] = value;
    return CUDA_OK;
}

static CudaError get_limit(size_t *value, unsigned limit) {
    if (limit >= COUNT_OF(limits))
        return CUDA_UNSUPPORTED_LIMIT;
    *value = limits[limit];
    return CUDA_OK;
}

/* For what can only change a GPU's speed. */
static CudaError take_hint(void) {
    return CUDA_OK;
}

const Call device_calls[] = {
    CALL("cudaGetDeviceCount cuDeviceGetCount", count_devices, NEEDS_DEVICE),
    CALL("cudaGetDevice cuCtxGetDevice", get_current_device, NEEDS_DEVICE),
    CALL("cuDeviceGet", get_device, NEEDS_DEVICE),
    CALL("cudaSetDevice cudaInitDevice cuInit", check_device, NEEDS_DEVICE),
    CALL("cudaDeviceCanAccessPeer cuDeviceCanAccessPeer", can_access_peer),
    CALL("cudaDeviceSynchronize cudaThreadSynchronize cuCtxSynchronize", synchronize),
    CALL("cudaDeviceReset cudaThreadExit cuDevicePrimaryCtxReset", reset, NEEDS_DEVICE),
    CALL("cuDevicePrimaryCtxRetain", retain_context, NEEDS_DEVICE),
    CALL("cuCtxCreate cuCtxCreate_v3 cuCtxCreate_v4", create_context, NEEDS_DEVICE),
    CALL("cuDevicePrimaryCtxRelease cuCtxDestroy", release_context, NEEDS_DEVICE),
    CALL("cuCtxSetCurrent cuCtxPushCurrent", set_context, NEEDS_DEVICE),
    CALL("cuCtxGetCurrent cuCtxPopCurrent", get_context, NEEDS_DEVICE),
    CALL("cuDevicePrimaryCtxGetState", get_context_state, NEEDS_DEVICE),
    CALL("cudaSetDeviceFlags cuCtxSetFlags", set_flags),
    CALL("cuDevicePrimaryCtxSetFlags", set_context_flags),
    CALL("cudaGetDeviceFlags cuCtxGetFlags", get_flags),
    CALL("cudaDeviceSetLimit cuCtxSetLimit", set_limit),
    CALL("cudaDeviceGetLimit cuCtxGetLimit", get_limit),
    CALL("cudaDeviceSetCacheConfig cudaDeviceSetSharedMemConfig cudaFuncSetCacheConfig "
         "cudaFuncSetSharedMemConfig cuCtxSetCacheConfig cuFuncSetCacheConfig cudaProfilerStart "
         "cudaProfilerStop cuProfilerStart cuProfilerStop",
         take_hint),
    {0},
};
