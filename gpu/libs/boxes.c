#include "gpu/libs/boxes.h"

#include <string.h>

#include "gpu/check/memory.h"
#include "gpu/check/transfer.h"
#include "gpu/libs/context.h"
#include "gpu/libs/monitor.h"
#include "gpu/libs/queues.h"

static char *row_at(Box box, Extent extent, size_t row) {
    return box.start + (row / extent.height * box.height + row % extent.height) * box.pitch;
}

static bool is_pageable(Box box) {
    return !region_near(box.start) && !memory_is_simulated(box.start);
}

static bool is_on_device(Box box) {
    const Region *region = region_near(box.start);
    return region && !region_is_on_host(region);
}

static bool is_in_bounds(const char *start, size_t bytes) {
    return !memory_is_simulated(start) || region_holding(start, bytes);
}

/* An empty tensor's address is null, and its "last element" lies just below that. */
static bool is_near_null(const char *start) {
    enum { PAGE_BYTES = 4096 };
    return (uintptr_t)start + PAGE_BYTES < 2 * (uintptr_t)PAGE_BYTES;
}

static CudaError check_box(Box box, Extent extent) {
    if (extent.width > box.pitch && extent.height * extent.depth > 1)
        return CUDA_INVALID_PITCH;
    return is_near_null(box.start) ? CUDA_INVALID_VALUE : CUDA_OK;
}

static bool is_empty(Extent extent) {
    return extent.width == 0 || extent.height == 0 || extent.depth == 0;
}

CudaError box_copy(Box target, Box source, Extent extent, const void *stream, Waiting waiting) {
    const Stream *queue = stream_take(stream);
    if (!queue || is_empty(extent))
        return queue ? CUDA_OK : CUDA_INVALID_HANDLE;
    CudaError error = check_box(target, extent);
    if (error || (error = check_box(source, extent)))
        return error;
    Work work = work_start(queue->timeline, context.call->name, 1);
    for (size_t row = 0; row < extent.height * extent.depth; row++) {
        char *to = row_at(target, extent, row);
        const char *from = row_at(source, extent, row);
        if (monitor_checks() ? !transfer_copy(&work, to, from, extent.width)
                             : !is_in_bounds(to, extent.width) || !is_in_bounds(from, extent.width))
            return CUDA_INVALID_VALUE;
        memmove(to, from, extent.width);
    }
    if (is_pageable(target) ||
        (waiting == MAY_WAIT && !(is_on_device(target) && is_on_device(source))))
        stream_finish(queue);
    return CUDA_OK;
}

CudaError box_fill(Box target, uint32_t value, size_t size, Extent extent, const void *stream,
                   Waiting waiting) {
    const Stream *queue = stream_take(stream);
    if (!queue || is_empty(extent))
        return queue ? CUDA_OK : CUDA_INVALID_HANDLE;
    CudaError error = check_box(target, extent);
    if (error || is_pageable(target) || (uintptr_t)target.start % size != 0)
        return error ? error : CUDA_INVALID_VALUE;
    Work work = work_start(queue->timeline, context.call->name, 1);
    for (size_t row = 0; row < extent.height * extent.depth; row++) {
        char *to = row_at(target, extent, row);
        if (monitor_checks() ? !transfer_write(&work, to, extent.width)
                             : !is_in_bounds(to, extent.width))
            return CUDA_INVALID_VALUE;
        if (size == 1)
            memset(to, (uint8_t)value, extent.width);
        else
            for (size_t done = 0; done < extent.width; done += size)
                memcpy(to + done, &value, size);
    }
    if (waiting == MAY_WAIT && !is_on_device(target))
        stream_finish(queue);
    return CUDA_OK;
}
