/* Copies and fills. A call and its Async form share a function, whose last argument only the Async
 * form has. All addresses are of one space, so a copy's direction is not needed. */
#include <string.h>

#include "gpu/libs/boxes.h"
#include "gpu/libs/calls/calls.h"
#include "gpu/libs/context.h"
#include "gpu/libs/programs.h"

enum { INFERRED_DIRECTION = 4 };

typedef struct {
    const void *array;
    Extent position;
    Box box;
} Side;

typedef struct {
    Side source;
    Side target;
    Extent extent;
    unsigned direction;
} BoxCopy;

typedef struct {
    Side source;
    int source_device;
    Side target;
    int target_device;
    Extent extent;
} PeerBoxCopy;

static Waiting waiting(void) {
    return strstr(context.call->name, "Async") ? RETURNS_AT_ONCE : MAY_WAIT;
}

static const void *stream_if_given(const void *stream) {
    return waiting() == RETURNS_AT_ONCE ? stream : NULL;
}

static CudaError copy_box(Box target, Box source, Extent extent, unsigned direction,
                          const void *stream) {
    if (direction > INFERRED_DIRECTION)
        return CUDA_INVALID_DIRECTION;
    return box_copy(target, source, extent, stream_if_given(stream), waiting());
}

static CudaError copy_rows(char *target, size_t target_pitch, char *source, size_t source_pitch,
                           size_t width, size_t height, unsigned direction, const void *stream) {
    return copy_box((Box){target, target_pitch}, (Box){source, source_pitch},
                    (Extent){width, height, 1}, direction, stream);
}

static CudaError copy(char *target, char *source, size_t bytes, unsigned direction,
                      const void *stream) {
    return copy_rows(target, 0, source, 0, bytes, 1, direction, stream);
}

static CudaError copy_by_driver(char *target, char *source, size_t bytes, const void *stream) {
    return copy(target, source, bytes, INFERRED_DIRECTION, stream);
}

static CudaError copy_to_peer(char *target, int target_device, char *source, int source_device,
                              size_t bytes, const void *stream) {
    return target_device || source_device ? CUDA_INVALID_DEVICE
                                          : copy_by_driver(target, source, bytes, stream);
}

static Box box_of(const Side *side) {
    Box box = side->box;
    Extent at = side->position;
    if (box.start)
        box.start += (at.depth * box.height + at.height) * box.pitch + at.width;
    return box;
}

static CudaError copy_3d(const BoxCopy *request, const void *stream) {
    return copy_box(box_of(&request->target), box_of(&request->source), request->extent,
                    request->direction, stream);
}

static CudaError copy_3d_to_peer(const PeerBoxCopy *request, const void *stream) {
    BoxCopy plain = {request->source, request->target, request->extent, INFERRED_DIRECTION};
    return request->target_device || request->source_device ? CUDA_INVALID_DEVICE
                                                            : copy_3d(&plain, stream);
}

static CudaError copy_to_symbol(const void *symbol, char *source, size_t bytes, size_t offset,
                                unsigned direction, const void *stream) {
    void *start;
    size_t size;
    CudaError error = member_variable(symbol, &start, &size);
    return error ? error : copy((char *)start + offset, source, bytes, direction, stream);
}

static CudaError copy_from_symbol(char *target, const void *symbol, size_t bytes, size_t offset,
                                  unsigned direction, const void *stream) {
    void *start;
    size_t size;
    CudaError error = member_variable(symbol, &start, &size);
    return error ? error : copy(target, (char *)start + offset, bytes, direction, stream);
}

static CudaError fill_box(Box target, uint32_t value, Extent extent, const void *stream) {
    return box_fill(target, value, 1, extent, stream_if_given(stream), waiting());
}

static CudaError fill_rows(char *target, size_t pitch, uint32_t value, size_t width, size_t height,
                           const void *stream) {
    return fill_box((Box){target, pitch}, value, (Extent){width, height, 1}, stream);
}

static CudaError fill(char *target, uint32_t value, size_t count, const void *stream) {
    const char *name = context.call->name;
    size_t size = strstr(name, "D32") ? 4 : strstr(name, "D16") ? 2 : 1;
    return box_fill((Box){target}, value, size, (Extent){count * size, 1, 1},
                    stream_if_given(stream), waiting());
}

#define BOTH(name) name " " name "Async "

const Call copy_calls[] = {
    CALL(BOTH("cudaMemcpy"), copy),
    CALL(BOTH("cudaMemcpy2D"), copy_rows),
    CALL(BOTH("cudaMemcpy3D"), copy_3d),
    CALL(BOTH("cudaMemcpyPeer"), copy_to_peer),
    CALL(BOTH("cudaMemcpy3DPeer"), copy_3d_to_peer),
    CALL(BOTH("cudaMemcpyToSymbol"), copy_to_symbol),
    CALL(BOTH("cudaMemcpyFromSymbol"), copy_from_symbol),
    CALL(BOTH("cuMemcpy") BOTH("cuMemcpyHtoD") BOTH("cuMemcpyDtoH") BOTH("cuMemcpyDtoD"),
         copy_by_driver),
    CALL(BOTH("cudaMemset") BOTH("cuMemsetD8") BOTH("cuMemsetD16") BOTH("cuMemsetD32"), fill),
    CALL(BOTH("cudaMemset2D") BOTH("cuMemsetD2D8"), fill_rows),
    CALL(BOTH("cudaMemset3D"), fill_box),
    {0},
};
