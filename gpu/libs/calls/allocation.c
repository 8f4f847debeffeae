/* Allocating, freeing and asking about memory. */
#include <sys/param.h>

#include "base/arena.h"
#include "gpu/libs/allocations.h"
#include "gpu/libs/boxes.h"
#include "gpu/libs/calls/calls.h"
#include "gpu/libs/context.h"
#include "gpu/libs/queues.h"

enum { PITCH_ALIGNMENT = 512 };

typedef enum { UNREGISTERED_TYPE, HOST_TYPE, DEVICE_TYPE, MANAGED_TYPE } PointerType;

typedef struct {
    PointerType type;
    int device;
    const void *device_pointer;
    const void *host_pointer;
} PointerAttributes;

static CudaError allocate(void **start, size_t bytes) {
    bool is_refused = bytes == 0 && context.call->library == LIBCUDA;
    return is_refused ? CUDA_INVALID_VALUE : allocation_new(MEMORY_DEVICE, bytes, start);
}

static CudaError allocate_on_stream(void **start, size_t bytes, const void *stream) {
    return stream_take(stream) ? allocation_new(MEMORY_DEVICE, bytes, start) : CUDA_INVALID_HANDLE;
}

static CudaError allocate_managed(void **start, size_t bytes) {
    return allocation_new(MEMORY_MANAGED, bytes, start);
}

static CudaError allocate_pinned(void **start, size_t bytes) {
    return allocation_new(MEMORY_PINNED, bytes, start);
}

static CudaError allocate_rows(void **start, size_t *pitch, size_t width, size_t height) {
    size_t bytes;
    *pitch = roundup(width, PITCH_ALIGNMENT);
    if (*pitch < width || __builtin_mul_overflow(*pitch, height, &bytes))
        return CUDA_OUT_OF_MEMORY;
    return allocation_new(MEMORY_DEVICE, bytes, start);
}

static CudaError allocate_box(Box *box, Extent extent) {
    size_t rows;
    *box = (Box){.width = extent.width, .height = extent.height};
    return __builtin_mul_overflow(extent.height, extent.depth, &rows)
               ? CUDA_OUT_OF_MEMORY
               : allocate_rows((void **)&box->start, &box->pitch, extent.width, rows);
}

static PointerType type_of(const Region *region) {
    if (!region)
        return UNREGISTERED_TYPE;
    if (region_is_on_host(region))
        return HOST_TYPE;
    return region->kind == MEMORY_MANAGED ? MANAGED_TYPE : DEVICE_TYPE;
}

static CudaError free_if(bool is_right_kind, Region *region) {
    if (is_right_kind)
        allocation_free(region);
    return is_right_kind ? CUDA_OK : CUDA_INVALID_VALUE;
}

static CudaError free_on_stream(const void *start, const void *stream) {
    Region *region = allocation_at(start);
    if (!stream_take(stream))
        return CUDA_INVALID_HANDLE;
    return start ? free_if(type_of(region) >= DEVICE_TYPE, region) : CUDA_OK;
}

/* A GPU waits for all work before it frees, and programs count on that. */
static CudaError free_device(const void *start) {
    if (start)
        streams_finish_all();
    return free_on_stream(start, NULL);
}

static CudaError free_pinned(const void *start) {
    Region *region = allocation_at(start);
    if (!start)
        return CUDA_OK;
    streams_finish_all();
    return free_if(region && region->kind == MEMORY_PINNED, region);
}

static CudaError unregister(const void *start) {
    Region *region = allocation_at(start);
    streams_finish_all();
    return free_if(region && region->kind == MEMORY_REGISTERED, region) ? CUDA_NOT_REGISTERED
                                                                        : CUDA_OK;
}

static CudaError get_device_pointer(const void **device_pointer, const void *host_pointer) {
    *device_pointer = host_pointer;
    return type_of(region_holding(host_pointer, 1)) == HOST_TYPE ? CUDA_OK : CUDA_INVALID_VALUE;
}

static CudaError get_room(size_t *free_bytes, size_t *total_bytes) {
    size_t total = machine_memory();
    if (free_bytes)
        *free_bytes = total - MIN(total, memory_in_use());
    if (total_bytes)
        *total_bytes = total;
    return CUDA_OK;
}

static CudaError get_range(void **start, size_t *bytes, const void *pointer) {
    const Region *region = region_holding(pointer, 1);
    if (region && start)
        *start = region->start;
    if (region && bytes)
        *bytes = region->bytes;
    return region ? CUDA_OK : CUDA_NOT_FOUND;
}

static CudaError get_pointer_attributes(PointerAttributes *attributes, const void *pointer) {
    const int no_device = -2;
    PointerType type = type_of(region_holding(pointer, 1));
    *attributes = (PointerAttributes){type, type == UNREGISTERED_TYPE ? no_device : 0,
                                      type == UNREGISTERED_TYPE ? NULL : pointer,
                                      type == DEVICE_TYPE ? NULL : pointer};
    return CUDA_OK;
}

static CudaError get_pointer_attribute(void *value, int attribute, const void *pointer) {
    enum { TYPE = 2, DEVICE_POINTER, HOST_POINTER, IS_MANAGED = 8, ORDINAL, START = 11, SIZE };
    PointerType type = type_of(region_holding(pointer, 1));
    if (type == UNREGISTERED_TYPE || (attribute == HOST_POINTER && type == DEVICE_TYPE))
        return CUDA_INVALID_VALUE;
    switch (attribute) {
    case TYPE:
        *(unsigned *)value = MIN(type, DEVICE_TYPE);
        return CUDA_OK;
    case DEVICE_POINTER:
    case HOST_POINTER:
        *(const void **)value = pointer;
        return CUDA_OK;
    case IS_MANAGED:
    case ORDINAL:
        *(int *)value = attribute == IS_MANAGED && type == MANAGED_TYPE;
        return CUDA_OK;
    case START:
        return get_range(value, NULL, pointer);
    case SIZE:
        return get_range(NULL, value, pointer);
    default:
        return context_refuse("the simulated GPU does not have this attribute");
    }
}

/* There is only one place for the data to be. */
static CudaError take_advice(const void *start, size_t bytes) {
    return region_holding(start, bytes) ? CUDA_OK : CUDA_INVALID_VALUE;
}

const Call allocation_calls[] = {
    CALL("cudaMalloc cuMemAlloc", allocate),
    CALL("cudaMallocAsync cuMemAllocAsync", allocate_on_stream),
    CALL("cudaMallocManaged cuMemAllocManaged", allocate_managed),
    CALL("cudaMallocHost cudaHostAlloc cuMemAllocHost cuMemHostAlloc", allocate_pinned),
    CALL("cudaMallocPitch cuMemAllocPitch", allocate_rows),
    CALL("cudaMalloc3D", allocate_box),
    CALL("cudaFree cuMemFree", free_device),
    CALL("cudaFreeAsync cuMemFreeAsync", free_on_stream),
    CALL("cudaFreeHost cuMemFreeHost", free_pinned),
    CALL("cudaHostRegister cuMemHostRegister", allocation_register),
    CALL("cudaHostUnregister cuMemHostUnregister", unregister),
    CALL("cudaHostGetDevicePointer cuMemHostGetDevicePointer", get_device_pointer),
    CALL("cudaMemGetInfo cuMemGetInfo", get_room),
    CALL("cuMemGetAddressRange", get_range),
    CALL("cudaPointerGetAttributes", get_pointer_attributes),
    CALL("cuPointerGetAttribute", get_pointer_attribute),
    CALL("cudaMemAdvise cudaMemPrefetchAsync cuMemAdvise cuMemPrefetchAsync", take_advice),
    {0},
};
